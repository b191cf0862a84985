import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperscape.versions import COMMON, MAX_LIST_LENGTH, TABLES, PacketListError, read_table
from tests.hyperscape.wire import damaged

NAMES = ("snapshot", "moveRequest", "duel:accept", "enterWorld", "enterWorldApproved")
SOURCE = """/** Add to `const names = [...]`, and don't reorder. */
const other = ["no"];
const names = [
  'snapshot', // the player's first [packet]
  // 'retired',
  "moveRequest", /* 'gone', */ 'duel:accept',

  'enterWorld',
  'enterWorldApproved',
]
const byName = {};
"""


def test_the_tables_are_the_servers(shared):
    listed = json.loads((shared / "reference" / "packet-ids.json").read_text())
    assert {version: list(table.names) for version, table in TABLES.items()} == listed


def test_ids_shift_between_versions_after_the_common_ones():
    assert [table.ids["enterWorld"] for table in TABLES.values()] == [107, 108, 114]
    assert [table.ids["rtt"] for table in TABLES.values()] == [258, 259, 266]
    assert all(table.names[:40] == COMMON.names for table in TABLES.values())


@pytest.mark.parametrize("text", [SOURCE, json.dumps(NAMES), "\n" + json.dumps(NAMES, indent=2)])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_reads_a_list_however_it_was_saved(tmp_path, text, encoding, newline):
    path = tmp_path / "packets.ts"
    path.write_text(text, encoding=encoding, newline=newline)
    table = read_table(path)
    assert (table.version, table.names, table.ids["enterWorld"]) == ("packets.ts", NAMES, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither a JSON list nor"),
        (b'{"snapshot": 0}', "neither a JSON list nor"),
        (b'["snapshot",', "not a JSON list.*line 1"),
        (b"[" * 100_000, "not a JSON list"),
        (b'["snapshot", 3]', "entry 2"),
        (b'["snapshot"]', "lacks enterWorld"),
        (b"const names = ['snapshot', ...more]", "entry 2"),
        (b"const names = ['snapshot',", "not closed"),
        (SOURCE.encode("utf-16"), "not UTF-8"),
        (b" " * (MAX_LIST_LENGTH + 1), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_names_what_is_wrong_with_a_list(tmp_path, content, cause):
    (path := tmp_path / "list").write_bytes(content)
    with pytest.raises(PacketListError, match=cause):
        read_table(path)


def test_names_a_missing_list(tmp_path):
    with pytest.raises(PacketListError, match="absent: No such file"):
        read_table(tmp_path / "absent")


@given(content=damaged(st.sampled_from([SOURCE.encode(), json.dumps(NAMES).encode()])))
def test_any_file_gives_a_table_or_our_error(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "fuzzed-list").write_bytes(content)
    try:
        assert "snapshot" in read_table(path).ids
    except PacketListError as error:
        assert str(path) in str(error)
