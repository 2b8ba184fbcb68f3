"""An Iceberg REST catalog over pyiceberg's SQL catalog, which checks and applies every commit.

It prints its port. Each line of its input is then a script, as a JSON string, which runs with this
module's names: `catalog` is pyiceberg's own REST client of this server. The script's `result` is
printed as a line of JSON.
"""

import json
import sys
import threading
import traceback
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

# pyiceberg would first load it in a request's thread, and it crashes once that thread has ended.
import pyarrow  # noqa: F401
from pyiceberg import exceptions as errors
from pyiceberg.catalog.rest import CreateTableRequest, RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import CommitTableRequest

FOLDER, S3 = sys.argv[1], json.loads(sys.argv[2])
WAREHOUSE, PREFIX, PAGE_SIZE = 'main & more', 'tenants/one', 2
CLIENT = {'client_id': 'shoal', 'client_secret': 'sesame&+ open'}
STATUSES = {
    errors.NoSuchTableError: 404,
    errors.NoSuchNamespaceError: 404,
    errors.TableAlreadyExistsError: 409,
    errors.NamespaceAlreadyExistsError: 409,
    errors.NamespaceNotEmptyError: 409,
    errors.CommitFailedException: 409,
}

store = SqlCatalog('test', uri=f'sqlite:///{FOLDER}/catalog.db', **S3)
tokens = {'lasting-token'}
state = SimpleNamespace(token_seconds=3600, logins=0, commits=0)
# Each takes the place of one commit, and is given the function that would make it.
commit_faults = []


class Answer(Exception):
    """An error's status and message. Without a status, the connection is cut."""


def issue_token(form):
    if form.get('grant_type') != 'client_credentials' or any(form.get(k) != v for k, v in CLIENT.items()):
        return 401, {'error': 'invalid_client', 'error_description': f'unknown: {form.get("client_secret")}'}
    token = uuid.uuid4().hex
    tokens.add(token)
    state.logins += 1
    return 200, {'access_token': token, 'token_type': 'bearer', 'expires_in': state.token_seconds}


def page(key, items, query):
    """As the protocol has it, only a client that sends a token gets pages."""
    if 'pageToken' not in query:
        return {key: items}
    start = int(query['pageToken'].removeprefix('+/&') or 0)
    end = start + PAGE_SIZE
    return {key: items[start:end], 'next-page-token': f'+/&{end}' if end < len(items) else None}


def described(table, vends=False):
    reply = {'metadata-location': table.metadata_location, 'metadata': json.loads(table.metadata.model_dump_json())}
    if vends and S3:
        reply['storage-credentials'] = [{'prefix': 's3', 'config': S3}]
    return reply


def create(namespace, body, vends):
    request = CreateTableRequest(**{'location': None, **body})
    name = (*namespace, request.name)
    root = store.load_namespace_properties(namespace).get('location', f'file://{FOLDER}')
    if store.table_exists(name):
        raise errors.TableAlreadyExistsError(f'Table already exists: {request.name}')
    parts = request.table_schema, f'{root}/{uuid.uuid4()}', request.partition_spec, request.write_order, request.properties
    # Staging takes only one level, and its name is not kept.
    table = store._create_staged_table(name[-2:], *parts) if request.stage_create else store.create_table(name, *parts)
    return described(table, vends)


def commit(name, body):
    request = CommitTableRequest(**body)
    table = SimpleNamespace(name=lambda: name)
    state.commits += 1

    def apply():
        return described(store.commit_table(table, request.requirements, request.updates))

    return commit_faults.pop(0)(apply) if commit_faults else apply()


def route(method, steps, query, body, vends):
    namespace = tuple(steps[1].split('\x1f')) if len(steps) > 1 else ()
    name = (*namespace, *steps[3:])
    match method, len(steps):
        case 'GET', 1:
            parent = tuple(query['parent'].split('\x1f')) if 'parent' in query else ()
            return page('namespaces', sorted(store.list_namespaces(parent)), query)
        case 'POST', 1:
            store.create_namespace(tuple(body['namespace']), body['properties'])
            return body
        case 'DELETE', 2:
            return store.drop_namespace(namespace)
        case 'GET', 3:
            names = [{'namespace': namespace, 'name': it[-1]} for it in sorted(store.list_tables(namespace))]
            return page('identifiers', names, query)
        case 'POST', 3:
            return create(namespace, body, vends)
        case 'GET', 4:
            return described(store.load_table(name), vends)
        case 'POST', 4:
            return commit(name, body)
        case 'DELETE', 4:
            return store.drop_table(name)
    raise Answer(400, 'No such route')


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        text = self.rfile.read(int(self.headers.get('content-length', 0))).decode()
        if url.path == '/v1/oauth/tokens':
            return issue_token(dict(parse_qsl(text)))
        authorization = self.headers.get('authorization', '')
        if authorization.removeprefix('Bearer ') not in tokens:
            raise Answer(401, f'Not authorized: {authorization}')
        if url.path == '/v1/config':
            if query.get('warehouse') != WAREHOUSE:
                raise Answer(404, 'No such warehouse')
            return 200, {'defaults': {'prefix': 'overridden'}, 'overrides': {'prefix': PREFIX}}
        if not url.path.startswith(f'/v1/{PREFIX}/namespaces'):
            raise Answer(400, 'No such route')
        steps = [unquote(step) for step in url.path.removeprefix(f'/v1/{PREFIX}/').split('/')]
        vends = 'vended-credentials' in self.headers.get('x-iceberg-access-delegation', '')
        reply = route(self.command, steps, query, text and json.loads(text), vends)
        return (204, None) if reply is None else (200, reply)

    def serve(self):
        try:
            status, reply = self.answer()
        except Exception as error:
            status, message = error.args if isinstance(error, Answer) else (STATUSES.get(type(error), 400), str(error))
            reply = {'error': {'message': message, 'type': type(error).__name__, 'code': status}}
        if status is None:
            return
        body = b'' if reply is None else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header('content-length', len(body))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(('127.0.0.1', 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
uri = f'http://127.0.0.1:{server.server_port}'
catalog = RestCatalog('client', uri=uri, warehouse=WAREHOUSE, token='lasting-token', **S3)
print(server.server_port, flush=True)

for line in sys.stdin:
    result = None
    try:
        exec(json.loads(line))
        print(json.dumps({'result': result}, default=str), flush=True)
    except Exception:
        print(json.dumps({'error': traceback.format_exc()}), flush=True)
