"""Builds a small project three times, with the kinds of statement that dbt's PostgreSQL adapter sends,
four models at a time. Prints what the catalog and the tables hold after each run, as JSON."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg2

THREADS = 4
in_step = threading.Barrier(THREADS, timeout=120)
own = threading.local()


def run(sql):
    """As the adapter does, this leaves psycopg2's own transaction alone, and sends BEGIN and COMMIT as text."""
    if not hasattr(own, "cursor"):
        own.cursor = psycopg2.connect(application_name="dbt").cursor()
        own.cursor.execute("COMMIT")
    own.cursor.execute('/* {"app": "dbt"} */\n' + sql)
    return own.cursor.fetchall() if own.cursor.description else own.cursor.statusmessage


def ref(name):
    return f'"dev"."marts"."{name}"'


def relations():
    listings = [("pg_tables", "tablename", "table"), ("pg_views", "viewname", "view"), ("pg_matviews", "matviewname", "other")]
    arms = [f"select {name} as name, '{kind}' as type from {table} where schemaname ilike 'Marts'" for table, name, kind in listings]
    return dict(run(" union all ".join(arms)))


def columns(name, where="table_schema = 'marts'"):
    return run(f"""select column_name, data_type, character_maximum_length, numeric_precision, numeric_scale
        from "dev".INFORMATION_SCHEMA.columns where table_name = '{name}' and {where} order by ordinal_position""")


def grants(name):
    return run(f"""select grantee, privilege_type from "dev".INFORMATION_SCHEMA.role_table_grants
        where grantor = current_role and grantee != current_role and table_schema = 'marts' and table_name = '{name}'""")


def finish(kind, name):
    run(f"comment on {kind} {ref(name)} is $note$It's the model {name}$note$;")
    run(f'comment on column {ref(name)}."{columns(name)[0][0]}" is $note$The key$note$;')
    if not grants(name):
        run(f"grant select on {ref(name)} to readers;")
    # All four transactions are open, with their changes made, before any commits.
    in_step.wait()
    run("COMMIT")


def swap_in(kind, name, select, existing, modifier=""):
    new, old = f"{name}__dbt_tmp", f"{name}__dbt_backup"
    run("BEGIN")
    run(f"create {modifier} {kind} {ref(new)} as (\n{select}\n);")
    if name in existing:
        run(f'alter table {ref(name)} rename to "{old}"')
    run(f'alter table {ref(new)} rename to "{name}"')
    finish(kind, name)
    run(f"drop {kind} if exists {ref(old)} cascade")


def table(name, select, modifier=""):
    return lambda existing: swap_in("table", name, select, existing, modifier)


def view(name, select):
    return lambda existing: swap_in("view", name, select, existing)


def follow_columns(name, staged):
    """Adds the columns that are new, and widens a VARCHAR by way of a copy."""
    known = {column: length for column, _, length, *_ in columns(name)}
    for column, kind, length, *_ in staged:
        if column not in known:
            run(f'alter table {ref(name)} add column "{column}" {kind}')
        elif length and length > known[column]:
            run(f"""alter table {ref(name)} add column "wider" character varying({length});
                update {ref(name)} set "wider" = "{column}";
                alter table {ref(name)} drop column "{column}" cascade;
                alter table {ref(name)} rename column "wider" to "{column}" """)


def incremental(name, select, strategy):
    def build(existing):
        if name not in existing:
            run("BEGIN")
            run(f"create table {ref(name)} as ({select});")
            run(f'create index if not exists "{name}_by_id" on {ref(name)} using btree (id)')
            return finish("table", name)
        stage = f"{name}__dbt_tmp{len(run(f'select * from {ref(name)}'))}"
        run(f'create temporary table "{stage}" as ({select} where day >= (select max(day) from {ref(name)}));')
        run("BEGIN")
        staged = columns(stage, "true")
        follow_columns(name, staged)
        names = [f'"{column}"' for column, *_ in staged]
        run(strategy(ref(name), f'"{stage}"', names))
        run(f'drop table "{stage}"')
        finish("table", name)

    return build


def append(target, stage, names):
    listed = ", ".join(names)
    return f"insert into {target} ({listed})\n(\nselect {listed} from {stage}\n)"


def delete_insert(target, stage, names):
    delete = f"delete from {target} where (id, shop) in (select distinct id, shop from {stage} as SOURCE_ROWS);"
    return delete + append(target, stage, names)


def merge_on(condition):
    def merge(target, stage, names):
        listed = ", ".join(names)
        updates = ", ".join(f"{name} = NEW_ROWS.{name}" for name in names)
        return f"""merge into {target} as OLD_ROWS using {stage} as NEW_ROWS on ({condition})
            when matched then update set {updates} when not matched then insert ({listed}) values ({listed})"""

    return merge


SALES = 'select * from "dev"."raw"."sales"'
SAME_ID = "case when NEW_ROWS.id = OLD_ROWS.id or (NEW_ROWS.id is null and OLD_ROWS.id is null) then 0 else 1 end = 0"
LAYERS = [
    [
        table("shops", f"select distinct shop from ({SALES}) s"),
        table("days", f"select day, count(*) as sales from ({SALES}) s group by 1", "unlogged"),
        table("amounts", f"with s as ({SALES}) select id, amount from s"),
        view("sales", SALES),
    ],
    [
        incremental("appended", SALES, append),
        incremental("replaced", SALES, delete_insert),
        incremental("merged", SALES, merge_on("NEW_ROWS.id = OLD_ROWS.id")),
        incremental("merged_with_nulls", SALES, merge_on(SAME_ID)),
    ],
    [
        # The next run's first four models all drop this view, at the same moment.
        view("everything", f"select id, sales from {ref('sales')} join {ref('shops')} using (shop) join {ref('days')} using (day) join {ref('amounts')} using (id)"),
        view("busy_days", f"select day from {ref('days')} where sales > 1"),
        view("constant", "select 1 as one"),
        table("report", f"select shop, max(amount)::numeric(10, 2) as most from {ref('merged')} group by shop"),
    ],
]

LOADS = [
    """create schema if not exists "raw"; create schema if not exists "marts";
       create table raw.sales (id integer, shop varchar(4), day date, amount numeric(8, 2));
       insert into raw.sales values (1, 'east', '2024-01-01', 1.50), (2, 'west', '2024-01-02', 20), (null, 'west', '2024-01-02', 3)""",
    """update raw.sales set amount = 25, day = '2024-01-03' where id = 2;
       insert into raw.sales values (3, 'east', '2024-01-03', 7.25)""",
    """drop view marts.sales cascade;
       alter table raw.sales alter column shop type varchar(9), add column channel text;
       insert into raw.sales values (4, 'northwest', '2024-01-04', 9, 'web')""",
]

# Once by the view's own part of its rule, and once by pg_rewrite: versions of the adapter differ.
LINKS = """
    select distinct reader.relname, place.nspname, source.relname
    from pg_depend own
    join pg_depend used on used.objid = own.objid and used.refobjid != own.refobjid
    join pg_rewrite rule on rule.oid = own.objid and rule.ev_class = own.refobjid
    join pg_class reader on reader.oid = own.refobjid
    join pg_class source on source.oid = used.refobjid and used.refclassid = 'pg_class'::regclass
    join pg_namespace place on place.oid = source.relnamespace
    where own.deptype = 'i' and own.classid = 'pg_rewrite'::regclass and reader.relnamespace = 'marts'::regnamespace
      and source.relkind in ('r', 'v', 'm') and place.nspname not like 'pg\\_%'
    order by 1, 2, 3"""

DOCUMENTATION = """
    select c.relname, c.relkind, pg_get_userbyid(c.relowner), whole.description,
           a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), part.description
    from pg_catalog.pg_namespace n
    join pg_catalog.pg_class c on c.relnamespace = n.oid
    join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
    left outer join pg_catalog.pg_description whole on whole.objoid = c.oid and whole.objsubid = 0
    left outer join pg_catalog.pg_description part on part.objoid = c.oid and part.objsubid = a.attnum
    where upper(n.nspname) = upper('marts') and not pg_is_other_temp_schema(n.oid)
      and c.relpersistence in ('p', 'u') and c.relkind in ('r', 'v', 'f', 'p', 'm')
    order by c.relname, a.attnum"""

INDEXES = """
    select i.relname, x.indisunique, array_to_string(array_agg(a.attname), ',')
    from pg_index x join pg_class i on i.oid = x.indexrelid
    join pg_attribute a on a.attrelid = x.indrelid and a.attnum = any(x.indkey)
    where x.indrelid = 'marts.merged'::regclass group by 1, 2"""

runs = []
with ThreadPoolExecutor(THREADS) as pool:
    for load in LOADS:
        run(load)
        for layer in LAYERS:
            existing = relations()
            list(pool.map(lambda build: build(existing), layer))
        built = dict(sorted(relations().items()))
        runs.append(
            {
                "relations": built,
                "links": run(LINKS),
                "documentation": run(DOCUMENTATION),
                "indexes": run(INDEXES),
                "grants": [grants(name) for name in ["report", "everything"]],
                "rows": {name: sorted(map(repr, run(f"select * from {ref(name)}"))) for name in built},
            }
        )
run('drop schema if exists "marts" cascade; drop schema raw cascade')
print(json.dumps(runs))
