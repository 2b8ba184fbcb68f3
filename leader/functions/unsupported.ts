// Well-known functions of PostgreSQL, Redshift and DuckDB. One that Shoal lacks is refused as
// unsupported, so that nobody looks for a typing mistake.

const NAMES = `
  acosd asind atan2d atand cosd cotd sind tand erf erfc even gamma lgamma min_scale nextafter
  random_normal scale setseed signbit trim_scale get_bit get_byte set_bit set_byte

  bar collate damerau_levenshtein difference format_bytes hamming jaccard
  jaro_similarity jaro_winkler_similarity levenshtein metaphone nfc_normalize normalize parse_ident
  printf regexp_escape regexp_split_to_table similarity soundex string_to_table strip_accents strtol
  to_ascii unaccent unistr url_decode url_encode

  checksum crc32 crypt digest farmfingerprint64 fnv_hash hash hashtext hmac md5_number
  murmur3_32_hash

  clock_timestamp timeofday

  array_dims array_fill array_ndims array_positions array_replace
  list_aggregate list_filter list_reduce list_transform list_zip

  json_agg json_array_elements json_each json_object_agg
  json_object_keys jsonb_agg jsonb_array_elements jsonb_build_array jsonb_build_object jsonb_each
  jsonb_object_keys jsonb_path_query jsonb_set

  approx_quantile approx_top_k entropy histogram hll hll_cardinality kurtosis mad skewness

  currval nextval setval pg_sleep plainto_tsquery to_tsquery to_tsvector ts_rank
  xmlagg xmlelement xpath st_area st_astext st_contains st_distance st_geomfromtext st_intersects
  st_makepoint st_point st_within

  @@ @? <-> |/ ||/
`;

export function isKnownElsewhere(name: string): boolean {
  return NAMES.trim().split(/\s+/).includes(name);
}
