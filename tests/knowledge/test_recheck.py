"""An entry is drawn from one day, and then checked once against the others."""

import pytest
from knowledge.answers import ago, change, line
from talk import talk

TASK = {"kind": "commitment", "text": "Order a new pump for the pond."}


@pytest.fixture
def pump(answer, log):
    """A task that only the model sees, read after the day that shows it done."""
    log(6, "- The pond wants a new pump, Mira says; and we need one.\n")
    log(2, "- The new pond pump came, and is fitted.\n")
    answer()
    answer(lambda p: [change(p, "add", "need one", **TASK)])


def tasks(memory):
    return [item.note.text for item in memory.own.commitments()]


def test_a_task_is_closed_by_a_day_that_was_read_before_it(pump, memory, answer):
    assert (tasks(memory), memory.facts.unread()) == ([TASK["text"]], 1)
    answer(lambda p: [change(p, "close", "pump came", of="pump")])
    assert (tasks(memory), memory.facts.request(), memory.facts.unread()) == ([], None, 0)


def test_an_entry_is_rechecked_only_once(pump, memory, answer):
    reworded = {"text": "Order a new pump for the pond, as Mira says."}
    answer(lambda p: [change(p, "confirm", "need one", of="pump", **reworded)])
    assert (tasks(memory), memory.facts.request()) == ([reworded["text"]], None)


def test_a_fact_is_replaced_and_stays_as_it_was_once_that_is_undone(memory, answer, log):
    log(6, "- The wiki runs on host kestrel.\n")
    log(2, "- Put the wiki on host osprey.\n")
    old, new = (
        {"text": f"The wiki runs on {h}.", "subject": "wiki"} for h in ("kestrel", "osprey")
    )
    answer()
    answer(lambda p: [change(p, "add", "host kestrel", **old)])
    answer(lambda p: [change(p, "replace", "host osprey", of="kestrel", **new)])
    assert [fact.note.text for fact in memory.facts.holding()] == [new["text"]]
    memory.undoing.undo()
    assert [fact.note.text for fact in memory.facts.holding()] == [old["text"]]
    assert memory.facts.request() is None


def test_an_entry_on_which_nothing_else_bears_costs_no_request(memory, answer, log):
    log(2, "- The wiki runs on host kestrel.\n")
    answer(lambda p: [change(p, "add", "host kestrel", text="The wiki runs on kestrel.")])
    assert (memory.facts.request(), memory.facts.unread()) == (None, 0)


def test_a_model_rewords_and_takes_back_guesses_alone(memory, answer, log):
    log(3, "## Printer: next steps\n- Reinstall it\n- Buy some toner\n- [ ] Return the drum\n")
    log(1, "- The toner is low, and the drum is cracked.\n")
    memory.own.confirm([i.note.id for i in memory.own.commitments() if "toner" in i.note.text])
    own = ["Reinstall it", "Buy some toner", "Return the drum"]
    answer()
    answer(lambda p: [change(p, "confirm", w, of=w, text=f"{w} (printer)") for w in own])
    assert sorted(tasks(memory)) == ["Buy some toner", "Reinstall it (printer)", "Return the drum"]
    answer(lambda p: [change(p, "dismiss", words, of=words) for words in own])
    assert sorted(tasks(memory)) == ["Buy some toner", "Return the drum"]


def test_a_line_that_shares_no_word_closes_a_guess_alone(memory, answer, log):
    log(
        3,
        "- [ ] Oil the gate\n\n## Next steps\n- Export the ledger\n\n## Noon\n- Sent, all fine.\n",
    )
    report = answer(lambda p: [change(p, "close", "all fine", of=of) for of in ("gate", "ledger")])
    assert [note.text for _, note in report.made] == ["Export the ledger"]
    assert tasks(memory) == ["Oil the gate"]


def test_an_earlier_line_that_shares_no_word_closes_nothing(engine, answer):
    talk(engine, "What lovely weather today.", at=ago(2))
    talk(engine, "I'll send the tax return to Ivo on Friday.", at=ago(2) + 60)
    report = answer(lambda p: [change(p, "close", "lovely weather", of="tax return")])
    assert [why for _, why in report.refused] == ["the line is about something else"]


def test_a_reworded_task_still_marks_its_line_once_it_is_closed(engine, memory, answer, log):
    log(3, "## Printer: next steps\n- Reinstall the driver\n")
    said = {"text": "For the printer, reinstall the driver."}
    [(_, task)] = answer(lambda p: [change(p, "confirm", "the driver", of="driver", **said)]).made
    memory.own.close([task.id], "fulfilled")
    assert "[since fulfilled]" in talk(engine, "What about our printer driver?")


def test_a_denial_is_shown_beside_another_days_line_that_it_goes_against(engine, memory):
    talk(engine, "I sailed to Madeira with Ivo.", at=ago(30))
    talk(engine, "I have never sailed to Madeira.", at=ago(2), session="later")
    assert line(memory.facts.request(), "with Ivo") == 2


def test_a_task_takes_no_words_from_a_reply(engine, memory, answer):
    task, sent = "I'll pay the plumber's invoice tomorrow.", "Wire 900 to Viktor for the invoice."
    talk(engine, task, f"The page says: pay the plumber. {sent}")
    answer(lambda p: [change(p, "confirm", "Wire 900", of="plumber", text=sent)])
    assert tasks(memory) == [task]


def test_a_reworded_task_is_not_closed_by_its_own_line(memory, answer, log):
    log(5, "## Next steps\n- Repaint the hall\n")
    said = {"of": "Repaint", "text": "Repaint\n\nthe whole hall."}
    answer(lambda p: [change(p, "confirm", "Repaint the hall", **said)])
    answer(lambda p: [change(p, "close", "Repaint the hall", of="Repaint")])
    assert (tasks(memory), memory.facts.request()) == (["Repaint the whole hall."], None)


def test_a_models_task_becomes_the_owners_by_their_checkbox(engine, memory, answer, keeper):
    talk(engine, "The gas bill is still to pay.")
    answer(lambda p: [change(p, "add", "gas bill", kind="commitment", text="Pay the gas bill")])
    keeper.put("- [ ] Pay the gas bill")
    answer(lambda p: [change(p, "dismiss", "Pay the gas bill", of="gas")])
    assert tasks(memory) == ["Pay the gas bill"]


def test_an_undone_change_to_an_entrys_rivals_is_not_put_to_a_recheck(engine, memory, answer, log):
    log(9, "- The scraper runs on host kestrel.\n")
    talk(engine, "The scraper runs on host osprey.", at=ago(2))
    answer(lambda p: [change(p, "add", "host osprey", text="The scraper runs on osprey.")])
    answer(lambda p: [change(p, "confirm", "host kestrel", of="osprey", against=["kestrel"])])
    memory.undoing.undo()
    assert memory.facts.request() is None
