import threading

from dbcli import messages


def test_only_work_that_lasts_says_what_it_is(monkeypatch):
    said, has_spoken = [], threading.Event()
    monkeypatch.setattr(messages, "say", lambda text: (said.append(text), has_spoken.set()))
    monkeypatch.setattr(messages, "_WONDER_S", 3600)
    with messages.doing("Adding up"):
        pass
    monkeypatch.setattr(messages, "_WONDER_S", 0)
    with messages.doing("Planning"):
        has_spoken.wait(60)
    assert said == ["Planning..."]
