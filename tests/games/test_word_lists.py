import contextlib
import gzip
import json
import logging
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egglob import InputError
from egglob.games.words.lists.reader import bundled_words, read_word_list
from egglob.inputs import limits
from helpers import output

CLEAN = ("CAFE", "CAT", "NULL", "TRUE")
LINES = "cat\ncafé\nnull\ntrue\n"

ORDINARY = {
    "lf": LINES,
    "crlf": LINES.replace("\n", "\r\n"),
    "bare cr": LINES.replace("\n", "\r"),
    "bom": LINES.encode("utf-8-sig"),
    "utf-16": LINES.encode("utf-16"),
    "utf-16, big-endian": f"\ufeff{LINES}".encode("utf-16-be"),
    "latin-1": LINES.encode("latin-1"),
    "latin-1 with dropped compounds": (LINES + "à-propos\nl'été\n").encode("latin-1"),
    "a few definitions with capitals": "CAT\nCAFE\nNULL\nTRUE Real, or so\n",
    "latin-1 capitals": LINES.upper().encode("latin-1"),
    "a mark before latin-1": b"\xef\xbb\xbf" + LINES.encode("latin-1"),
    "utf-8 with symbols": LINES + "→ ½ ✓\n",
    "trailing marks": "cat%\ncafé=\nnull!\ntrue%^\nc++\n",
    "definitions with capitals": "CAT a pet [n -S]\nCAFE <bar=n> [n]\nNULL <nil=n> [n]\n"
    "TRUE Real, or A fact [adj]\nICE CREAM [n]\nCAT <pet=n> [n]\nCAFE <bar=n> [n]\n",
    "decomposed": LINES.replace("é", "e\u0301"),
    "gzip": gzip.compress(LINES.encode("utf-16")),
    "untidy": "# mine\n\n  TRUE \t\nCat\n// more\ncat # again\nNull\n\xa0CAFÉ",
    "unusable words": LINES + "don't\nb52\nice cream\n王\n",
    "title": "My own word list\n\n" + LINES,
    "counts": "cat 120\ncafé 7\nnull 1,200\ntrue 3e4\n",
    "counts with a heading": "word count\ncat 120\ncafé 7\nnull 12\ntrue 3\n",
    "counts first": "  120 cat\n    7 café\n   12 null\n    3 true\n",
    "some notes": "cat 12\nCAFE a small restaurant\nnull\ntrue\n",
    "definitions": "CAT a pet, or so\nCAFE a bar, small\nNULL void\nTRUE to align, or so\n",
    "tabbed definitions": 'Words, 2019\ncat\ta "pet\ncafé\ta bar\nnull\tvoid\ntrue\tto fit\n',
    "colons": "cat: a pet\ncafé: a bar\nnull: void\ntrue: so\n",
    "csv": "cat,1\ncafé,2\nnull,3\ntrue,4\n",
    "csv with headings": 'id,Word,kind\n1,cat,noun\n2,"café",noun\n3,null,adj\n,,\n4,true,adj\n',
    "csv with other headings": "token;n\ncat;1\ncafé;2\nnull;3\ntrue;4\n",
    "csv with a title": "My words,\n,\nword,n\ncat,1\ncafé,2\nnull,3\ntrue,4\n",
    "csv with long cells": 'word,gloss\ncat,"a pet,\nfurry"\ncafé,a bar\nnull,void\ntrue,so\n',
    "csv with two rows of headings": "Details,More\nword,n\ncat,1\ncafé,2\nnull,3\ntrue,4\n",
    "csv with a total": "word,n\ncat,1\ncafé,2\nnull,3\ntrue,4\nTotal,10\n",
    "json with a comment": "// mine\n" + json.dumps(LINES.split()),
    "odd blank lines": "cat\n\t \t\ncafé\n\x0c\n\u3000\nnull#x\ntrue// y\n",
    "latin-1 with bare cr": LINES.replace("\n", "\r").encode("latin-1"),
    "phrases among counts": "cat 1\nnew york 50\ncafé 2\nnull 3\ntrue 4\n",
    "phrases after counts": "1 cat\n50 new york\n2 café\n3 null\n4 true\n",
    "phrases among colons": "cat: a pet\nice cream: a treat\ncafé: a bar\nnull: void\ntrue: so\n",
    "csv with a gap": "thing,n\ncat,5\ncafé,\nnull,2\ntrue,1\n",
    "csv with lemmas": "lemma,word\na,cat\nb,café\nc,null\nd,true\n",
    "json counts under a key": json.dumps({"name": "x", "words": dict.fromkeys(LINES.split(), 1)}),
    "json": json.dumps(LINES.split(), indent=1),
    "json records": json.dumps([{"word": word, "n": 1} for word in LINES.split()]),
    "json counts": json.dumps(dict.fromkeys(LINES.split(), 1)),
    "json under a key": json.dumps({"name": "mine", "words": LINES.split()}),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_list_reads_as_a_clean_one(arena, kind):
    assert read_word_list(arena.write("list.txt", ORDINARY[kind])).words == CLEAN


def test_word_is_a_heading_only_in_a_table(arena):
    assert read_word_list(arena.write("a.txt", "word\ncat\n")).words == ("CAT", "WORD")
    assert read_word_list(arena.write("a.csv", "word\ncat\n")).words == ("CAT",)
    assert read_word_list(arena.write("b.csv", "word,90\ncat,7\n")).words == ("CAT", "WORD")
    assert "TOTAL" in read_word_list(arena.write("c.csv", "a,9\ncat,7\ntotal,2\n")).words


@pytest.mark.parametrize("column", ["french", "2"])
def test_a_column_can_be_chosen(arena, column):
    path = arena.write("a.csv", "english,French,n\ncat,chat,1\nheart,cœur,2\n")
    assert read_word_list(path, column=column).words == ("CHAT", "COEUR")


def test_one_line_counts_what_was_kept_merged_and_dropped(arena, caplog):
    path = arena.write("a.txt", "cat\nCAT\ncafe\ncafé\nParis\ndon't\n")
    with caplog.at_level(logging.INFO, "egglob"):
        read_word_list(path)
    [line] = caplog.messages
    assert "3 words kept, 2 merged, 1 dropped" in line


def read_and_summary(arena, caplog, content, name="a.txt", **options):
    with caplog.at_level(logging.INFO, "egglob"):
        words = read_word_list(arena.write(name, content), **options).words
    return words, caplog.messages[-1]


FRENCH = "café élève garçon être forêt déjà noël fenêtre hôtel théâtre".replace(" ", "\r")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (FRENCH.replace("\r", "\n").encode("cp1252"), "guessed to be cp1252, as in 'café'"),
        (FRENCH.encode("mac-roman"), "guessed to be mac_roman, as in 'café'"),
        ("cat\ncafé\n".encode("mac-roman"), "guessed to be cp1252, as in 'cafŽ'"),
    ],
    ids=["latin-1", "mac roman", "too little mac roman to tell"],
)
def test_a_guessed_encoding_is_named_with_a_word_as_read(arena, caplog, content, said):
    assert said in read_and_summary(arena, caplog, content)[1]


def test_a_stated_encoding_is_no_guess(arena, caplog):
    polish = "żółw\nłódź\n".encode("cp1250")
    words, summary = read_and_summary(arena, caplog, polish, encoding="cp1250")
    assert words == ("LODZ", "ZOLW")
    assert "guess" not in summary
    assert "guess" not in read_and_summary(arena, caplog, FRENCH)[1]
    with pytest.raises(InputError, match=r"a\.txt:1: this is not valid utf-8"):
        read_and_summary(arena, caplog, polish, encoding="utf-8")
    with pytest.raises(InputError, match="unknown encoding 'klingon'"):
        read_and_summary(arena, caplog, polish, encoding="klingon")


@pytest.mark.parametrize(
    ("content", "column", "words", "said"),
    [
        ("name,noun\nrun,verb\ncat,noun\n", "1", "CAT NAME RUN", "line 1 ('name') is kept"),
        ("name,noun\nrun,verb\n", None, "RUN", "line 1 ('name,noun') is skipped"),
        ("english,french\ncat,chat\n", "2", "CHAT FRENCH", "line 1 ('french') is kept: if that"),
        ("english,french\ncat,chat\n", "french", "CHAT", "line 1 ('english,french') is skipped"),
        ("word n\ncat 1\ndog 2\n", None, "CAT DOG", "line 1 ('word n') is skipped"),
        ("word,n\ncat,1\ndog,2\nsum,3\n", None, "CAT DOG", "line 4 ('sum,3') is skipped"),
        ("cat\ndog.n.01\nemu.n.01\nice cream\n", "1", "CAT", "3 dropped"),
        (
            "Word Gloss\nAA lava\nAB a muscle\nAD an ad\nAX a tool\n",
            None,
            "AA AB AD AX WORD",
            "is kept",
        ),
    ],
)
def test_the_summary_says_which_line_was_skipped_or_kept(
    arena, caplog, content, column, words, said
):
    found, summary = read_and_summary(arena, caplog, content, column=column)
    assert found == tuple(words.split()), summary
    assert said in summary, summary


@pytest.mark.parametrize(
    "content",
    [["cat"], {"cat": 1}, {"words": ["cat"]}, {"list": ["cat"]}, [{"word": "cat"}]],
    ids=json.dumps,
)
def test_a_json_column_that_does_not_exist_is_refused(arena, content):
    with pytest.raises(InputError, match="no words under a key 'french'"):
        read_word_list(arena.write("a.json", json.dumps(content)), column="french")


@pytest.mark.parametrize(
    "content",
    [{"fr": ["chat"], "en": ["cat"]}, [{"fr": "chat"}], {"fr": [{"word": "chat"}], "n": 1}],
    ids=json.dumps,
)
def test_a_json_column_names_the_array_or_the_key_of_each_item(arena, content):
    assert read_word_list(arena.write("a.json", json.dumps(content)), column="fr").words == (
        "CHAT",
    )


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["solve", "CHAT", "XXXX", "XXXX", "XXXX"], "CHAT"),
        (["ladder", "solve", "chat", "chot"], "CHOT"),
    ],
)
def test_commands_have_the_options_that_their_messages_advise(arena, arguments, shown):
    arena.write("a.csv", "en,fr\ncat,chât\ndog,chôt\n".encode("mac-roman"))
    options = ["--dictionary", "a.csv", "--column", "fr", "--encoding", "mac-roman"]
    assert shown in output(*arguments, *options)


def test_a_table_is_read_in_a_few_times_its_size(arena, monkeypatch):
    monkeypatch.setattr(limits, "LIST_BYTES", 2**20)  # the size of the buffer
    monkeypatch.setattr("egglob.inputs.text._PIECE", 2**17)
    path = arena.write("a.csv", "word,a,b,c,d\n" + "cat,11,22,33,44\ndog,55,66,77,88\n" * 30_000)
    tracemalloc.start()
    try:
        assert read_word_list(path).words == ("CAT", "DOG")
        assert tracemalloc.get_traced_memory()[1] < 5 * path.stat().st_size
    finally:
        tracemalloc.stop()


def test_quoted_cells_do_not_count_as_lines(arena, monkeypatch):
    monkeypatch.setattr(limits, "LIST_LINES", 3)
    path = arena.write("a.csv", '"cat","1","2"\n"dog","1","2"\n"emu","1","2"\n')
    assert read_word_list(path).words == ("CAT", "DOG", "EMU")


def test_proper_names_can_be_dropped(arena):
    path = arena.write("a.txt", "Paris\nNASA\nBill\nbill\ncat\n")
    assert read_word_list(path, drop_proper_names=True).words == ("BILL", "CAT")
    with pytest.raises(InputError, match="every word has a capital"):
        read_word_list(arena.write("b.txt", "CAT\nDOG\n"), drop_proper_names=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat,noun\nrun,verb\n", ":1: columns 1 and 2 both hold words"),
        ("cat, dog, bird\n", ":1: columns 1 and 2 both hold words"),
        ("ant bee cat\ndog eel fox\n", ":1: there are several words on a line"),
        ("cat dog bird\nfish cow hen\n", ":1: there are several words on a line"),
        ('{"words": "cat dog"}', ":1: list the words in an array"),
        ('cat,1\n"dog,2\neel,3\n', ":2: check the quotation marks"),
        ('[\n"cat",\n"dog"\n"eel"]', ":4: this is not valid JSON"),
        ('["cat", 7]', "item 2 of the array is not a word: 7"),
        ("[" * 100_000, "nests too deeply"),
        ("猫\n犬\n", ":1: the list has no word of letters alone"),
        (
            "\n".join(["кот", "собака", "дом", "книга"]).encode("cp1251"),
            ":1: .* may be misread.*give `encoding`",
        ),
        ("dom\nkot\nlas\nłata".encode("iso8859-2"), ":4: '³ata' .*give `encoding`"),
        (b"cat\n\xe9t\xe9\ndog\n" + "café\n".encode(), ":4: 'cafÃ©' .*give `encoding`"),
        ("cat\ndog".encode("utf-16")[:-1], "this is not valid UTF-16"),
        ("cat\ndog".encode("utf-16-le"), ":1: there is a NUL byte"),
        ("3\ncat/SM\nact/SDG\ntax\n", "a Hunspell dictionary.*unmunch"),
        ("3\nchat/S. po:nom\nété/S. po:nom\nde po:prep\n", "a Hunspell dictionary"),
        ("cat\ndog.n.01\nemu.n.01\n", ":2: 2 of its 3 lines are not one word.*'dog.n.01'"),
        ("name,noun\nrun,verb\ncat,noun\n", ":1: columns 1 and 2 both hold words"),
        ("a," * 600_000, ":1: a line is limited to 1,000,000 characters"),
        ("cat\n" + "a" * 101, ":2: a word has 101 letters; the limit is 100"),
        (b"cat\ndog\nd\0g", ":3: there is a NUL byte"),
        (b"PK\x03\x04abc", "a spreadsheet"),
        (gzip.compress(b"cat\n" * 99, mtime=0)[:-9], "the gzip data is damaged"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_wrong_or_ambiguous_list_is_refused_with_its_line(arena, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_word_list(arena.write("list.txt", content))
    assert "list.txt" in str(refusal.value)


def test_the_limits_apply_after_decompression(arena):
    megabyte = gzip.compress(b"a\n" * 2**19)
    with pytest.raises(InputError, match="over the limit of 128 MB"):
        read_word_list(arena.write("bomb.gz", megabyte * 10_000))
    with pytest.raises(InputError, match=f"over the limit of {limits.LIST_LINES:,} lines"):
        read_word_list(arena.write("long.gz", megabyte * 10))


def test_the_bundled_lists():
    english, common = bundled_words("english"), bundled_words("common")
    assert 105_000 < len(english.words) < 115_000
    assert common.word_set < english.word_set
    # Baselines and published contests rest on these very words.
    assert (english.attachment.digest[:12], common.attachment.digest[:12]) == (
        "546fe7462c49",
        "77869a79f6f3",
    )


@given(
    words=st.lists(st.text("abcXYZ", min_size=1, max_size=8), min_size=1, max_size=12),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n"]),
    note=st.sampled_from(["", " 12", "\t3", ",7", ";7", " # note", "\ta small thing"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    compress=st.booleans(),
)
def test_no_way_of_saving_changes_the_words(
    tmp_path_factory, words, ending, note, encoding, compress
):
    data = "".join(word + note + ending for word in words).encode(encoding)
    path = tmp_path_factory.getbasetemp() / "saved.txt"
    path.write_bytes(gzip.compress(data) if compress else data)
    assert read_word_list(path).words == tuple(sorted({word.upper() for word in words}))


@given(
    st.binary() | st.text('ab1 ,;|\t\n\f/"[]{}:#é').map(str.encode),
    st.sampled_from([None, "a", "2", "0"]),
)
def test_any_bytes_give_clean_words_or_an_input_error(tmp_path_factory, data, column):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(data)
    with contextlib.suppress(InputError):
        words = read_word_list(path, column=column).words
        assert list(words) == sorted(set(words))
        assert all(word.isascii() and word.isalpha() and word.isupper() for word in words)
