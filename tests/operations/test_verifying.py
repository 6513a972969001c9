import gzip
import stat
import tarfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from operations.backups import archive, layout
from operations.backups.destination import DRAFT, private_whole_file
from operations.backups.reading import Inventory, open_backup
from operations.backups.restoring import check_room
from parcelsight.errors import InputError, ParcelsightError, SetupError
from tests.operations import earlier
from tests.operations.forgeries import forged

WHOLE = earlier.BACKUP.read_bytes()
PLACES = st.integers(0, len(WHOLE) - 1) | st.integers(0, 600) | st.integers(-2100, -1)


def verify(path):
    with open_backup(path) as backup:
        return backup.verify()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=PLACES, bit=st.integers(0, 7))
def test_any_changed_bit_or_cut_is_found(write, place, bit):
    changed = bytearray(WHOLE)
    changed[place] ^= 1 << bit
    for damaged in (bytes(changed), WHOLE[:place]):
        with pytest.raises(ParcelsightError):
            verify(write(damaged))


@pytest.mark.parametrize(
    ("cause", "changes"),
    [
        ("not a plain file", {"added": {"files/../secret_key": b"x"}}),
        ("not a plain file", {"added": {"/etc/passwd": b"x"}}),
        ("not a plain file", {"added": {"files//etc/passwd": b"x"}}),
        ("not a plain file", {"added": {"files/..\\secret_key": b"x"}}),
        ("larger than any", {"added": {"files/" + "a" * 5000: b"x"}}),
        ("belongs in no backup", {"added": {"postgres/pg_hba.conf": b"x"}}),
        ("belongs in no backup", {"added": {"database/pg_authid/000000.gz": b"x"}}),
        ("cannot be unpacked", {"added": {"database/auth_user/000000.gz": b"not gzip"}}),
        ("do not match its migrations", {"tables": {}}),
        ("has gaps", {"migrations": [["valuation", "0002_runs_never_change"]]}),
        ("cannot be read", {"made": "yesterday"}),
        ("newer release.*format is 2", {"format": 2, "tables": "laid out anew"}),
        ("newer release.*valuation.9999_later", {"migrations": [["valuation", "9999_later"]]}),
    ],
)
def test_contents_are_checked_even_when_the_checksum_is_right(tmp_path, cause, changes):
    with pytest.raises(ParcelsightError, match=cause):
        verify(forged(tmp_path, **changes))


def test_expansion_is_limited(tmp_path):
    bomb = {"database/auth_user/000001.gz": gzip.compress(bytes(2 * layout.PART_BYTES), 1)}
    with pytest.raises(InputError, match="expands past"):
        verify(forged(tmp_path, bomb))
    with pytest.raises(SetupError, match="MB free"):
        check_room(Inventory({}, table_bytes=2**60))


def test_a_link_is_refused(tmp_path, monkeypatch):
    link, header = tarfile.TarInfo("files/link"), archive._header
    link.type, link.linkname = tarfile.SYMTYPE, "/etc/passwd"
    monkeypatch.setattr(
        archive,
        "_header",
        lambda name, size: link.tobuf() if name == link.name else header(name, size),
    )
    with pytest.raises(InputError, match="not a plain file"):
        verify(forged(tmp_path, {link.name: b""}))


def test_a_long_name_is_kept_and_tar_reads_it(tmp_path):
    name = "files/orthophotos/" + "ü" * 90 + ".tif"
    path = forged(tmp_path, {name: b"x"})
    with open_backup(path) as backup, tarfile.open(path) as by_tar:
        assert backup.verify().files == verify(earlier.BACKUP).files + 1
        assert list(backup.archive.members())[-1].name == name == by_tar.getnames()[-2]


def test_other_files_are_named_as_such(write, tmp_path):
    for path in (write(b""), write("id,price\n1,2\n", "sales.csv")):
        with pytest.raises(InputError, match="not a backup"):
            verify(path)
    with pytest.raises(InputError, match="There is no file"):
        verify(tmp_path)


def test_the_file_is_private_and_replaces_another_only_when_asked_and_whole(tmp_path):
    def save(data, overwrite, path=tmp_path / "town.backup"):
        with private_whole_file(path, overwrite) as file:
            file.write(b"started")
            file.write(data)
        return path

    (tmp_path / f"{DRAFT}of-a-killed-backup").write_bytes(b"half")
    path = save(b" first", overwrite=False)
    with pytest.raises(InputError, match="--overwrite"):
        save(b" second", overwrite=False)
    with pytest.raises(TypeError):
        save(None, overwrite=True)
    with pytest.raises(InputError, match="not a file"):
        save(b"", overwrite=True, path=tmp_path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"started first")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert save(b" third", overwrite=True).read_bytes() == b"started third"
