// Code points, digests, and bytes as text.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BLOB, INTEGER, type SqlType, UUID, VARCHAR } from '../../../shared/types/sql-type.ts';
import { type Code, js, rt, word } from '../../codegen/fragments/code.ts';
import { asNumber, convert } from '../../codegen/values/scalar.ts';
import type { Expr } from '../../plan/expr.ts';
import type { CallSite } from '../definition.ts';
import {
  appending,
  builtText,
  bytesDatum,
  calling,
  decoded,
  encoded,
  unpackedBytes,
} from '../emitters.ts';
import { type Implementation, overloaded } from '../overloads.ts';
import { rangeBetween } from '../ranges.ts';

const ascii = overloaded(
  {
    name: 'ascii',
    usage: 'ascii(text)',
    summary: 'The code point of the first character; 0 if there is none.',
  },
  [
    {
      takes: [VARCHAR],
      gives: INTEGER,
      range: () => rangeBetween(0, 0x1fffff),
      emit: calling(rt.firstCodePoint),
    },
  ],
);

const chr = overloaded(
  { name: 'chr', usage: 'chr(n)', summary: 'The character with this code point.' },
  [{ takes: ['whole'], gives: VARCHAR, raises: true, emit: appending(rt.appendCodePoint) }],
);

const toHex = overloaded(
  {
    name: 'to_hex',
    usage: 'to_hex(n)',
    summary: "An integer in hexadecimal; a negative one in two's complement.",
  },
  [
    {
      takes: ['whole'],
      gives: VARCHAR,
      emit({ code, args: [value] }) {
        const [low, high] = convert(value, 'int64').parts;
        const upper = value.type.kind === 'bigint' ? high : 0;
        return builtText(code, (out) =>
          code.run(js`${rt.appendHexInteger}(${out}, ${low}, ${upper})`),
        );
      },
    },
  ],
);

type Conversion = Implementation & { readonly gives: SqlType };

const textAsBytes: Conversion = { takes: [VARCHAR], gives: BLOB, emit: ({ args }) => args[0] };

const bytesAsText: Conversion = {
  takes: [BLOB],
  gives: VARCHAR,
  raises: true,
  emit({ code, args: [blob] }) {
    code.run(js`${rt.checkUtf8}(${bytesDatum(blob)})`);
    return blob;
  },
};

const encode = overloaded(
  {
    name: 'encode',
    usage: 'encode(blob, format), encode(text)',
    summary:
      "A blob as text, in the format `'hex'`, `'base64'` or `'escape'`; or the bytes of text.",
  },
  [
    {
      takes: [BLOB, VARCHAR],
      gives: VARCHAR,
      raises: true,
      emit: ({ code, args: [blob, format] }) =>
        encoded(code, js`${rt.encodeBytes}(${bytesDatum(blob)}, ${decoded(format)})`),
    },
    textAsBytes,
  ],
);

const decode = overloaded(
  {
    name: 'decode_bytes',
    aliases: ['decode'],
    usage: 'decode(text, format), decode(blob)',
    summary: 'The reverse of `encode`.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: BLOB,
      raises: true,
      emit: ({ code, args: [text, format] }) =>
        unpackedBytes(code, js`${rt.decodeBytes}(${decoded(text)}, ${decoded(format)})`),
    },
    bytesAsText,
  ],
);

function converting(name: string, usage: string, summary: string, inUtf8: Conversion) {
  const rewrite = ([value, encoding]: readonly Expr[]): Expr => {
    if (encoding.kind === 'literal' && /^utf-?8$/i.test(String(encoding.value))) {
      return { kind: 'call', name, args: [value], type: inUtf8.gives };
    }
    throw new ShoalError(
      'featureNotSupported',
      `${name} with an encoding other than 'UTF8' is not supported`,
    );
  };
  return overloaded({ name, usage, summary }, [
    { takes: [...inUtf8.takes, VARCHAR], rewrite },
    inUtf8,
  ]);
}

function hexDigest({ code, args }: CallSite, algorithm: Code) {
  return builtText(code, (out) =>
    code.run(js`${rt.appendDigest}(${out}, ${algorithm}, ${bytesDatum(args[0])})`),
  );
}

function inHex(type: SqlType, algorithm: Code): Implementation {
  return { takes: [type], gives: VARCHAR, emit: (site) => hexDigest(site, algorithm) };
}

const md5 = overloaded(
  { name: 'md5', usage: 'md5(x)', summary: 'The MD5 digest of text or a blob, in hexadecimal.' },
  [VARCHAR, BLOB].map((type) => inHex(type, word('md5'))),
);

const sha1 = overloaded(
  {
    name: 'sha1',
    aliases: ['sha', 'func_sha1'],
    usage: 'sha1(x), sha(x), func_sha1(x)',
    summary: 'The same for SHA-1.',
  },
  [VARCHAR, BLOB].map((type) => inHex(type, word('sha1'))),
);

const sha2 = overloaded(
  {
    name: 'sha2',
    usage: 'sha2(x, bits)',
    summary: 'The same for SHA-2, of 224, 256, 384 or 512 bits. 0 means 256.',
  },
  [VARCHAR, BLOB].map(
    (type): Implementation => ({
      takes: [type, 'whole'],
      gives: VARCHAR,
      raises: true,
      emit: (site) => hexDigest(site, js`${rt.sha2Algorithm}(${asNumber(site.args[1])})`),
    }),
  ),
);

const SHA2_BY_SIZE = (['sha224', 'sha256', 'sha384', 'sha512'] as const).map((name) =>
  overloaded(
    {
      name,
      usage: `${name}(x)`,
      summary: 'The digest of text in hexadecimal, or of a blob as a blob.',
    },
    [
      inHex(VARCHAR, word(name)),
      {
        takes: [BLOB],
        gives: BLOB,
        emit: ({ code, args: [blob] }) =>
          unpackedBytes(code, js`${rt.digestOf}(${word(name)}, ${bytesDatum(blob)})`),
      },
    ],
  ),
);

const randomUuid = overloaded(
  {
    name: 'gen_random_uuid',
    aliases: ['uuid'],
    usage: 'gen_random_uuid(), uuid()',
    summary: 'A random UUID, new for each row.',
    volatile: true,
  },
  [
    {
      takes: [],
      gives: UUID,
      emit: ({ code }) => builtText(code, (out) => code.run(js`${rt.appendRandomUuid}(${out})`)),
    },
  ],
);

export const ENCODINGS = [
  ascii,
  chr,
  toHex,
  encode,
  decode,
  converting('convert_to', "convert_to(text, 'UTF8')", 'The bytes of text.', textAsBytes),
  converting(
    'convert_from',
    "convert_from(blob, 'UTF8')",
    'The text that these bytes spell.',
    bytesAsText,
  ),
  md5,
  sha1,
  sha2,
  ...SHA2_BY_SIZE,
  randomUuid,
];
