def test_each_shipped_file_is_described_in_one_whole_sentence(in_process):
    described = dict(line.split(maxsplit=1) for line in in_process("configs").out.splitlines())
    assert described["residential"] == "A block of flats with unlike cars in one bank."
    assert described["lowest_wait.py"] == "An example dispatcher, for the collective model."
    assert [text for text in described.values() if text[-1] != "." or len(text) > 100] == []
