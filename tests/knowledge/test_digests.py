"""Digests tell how a day or a topic went."""

import pytest
from knowledge.answers import ago
from talk import talk

from keep.core.model import Scope
from keep.memory.store import Store
from keep.memory.transfer.importing import parse


def told(block):
    return block.partition("## How it went")[2].partition("## ")[0]


def digest_of(text, *topics, lines=(1,), reply=""):
    return lambda prompt: [{"text": text, "reply": reply, "topics": topics, "lines": lines}]


def test_digests_tell_how_a_topic_and_a_day_went(engine, answer):
    steps = {1: "Laid the patio slabs.", 8: "Ordered gravel for the patio.", 15: "Dug the patio."}
    for days, said in steps.items():
        talk(engine, f"Today I {said}", at=ago(days), session=f"day {days}")
    for said in steps.values():
        answer(digest=lambda p, said=said: [{"topics": ["patio"], "text": said, "lines": [1]}])
    told = talk(engine, "Summarize how my patio went", session="new").split("## ")[1]
    assert told.index("Dug") < told.index("Ordered") < told.index("Laid")
    assert "How it went" in talk(engine, "What did we do yesterday?", session="new")


def test_a_digest_is_found_by_words_that_only_its_evidence_has(engine, answer):
    more = "for the works at the old house by the river, as had been planned long before"
    shops = [f"{a}{b}" for a in "KLMNPRS" for b in ("ado", "emi", "ilo", "ova", "una", "ari")]
    told = [f"Ordered tiles from {name} {more}" for name in shops]
    told[20] = f"Spoke to the people at Molo {more}"
    for number, text in enumerate(told):
        text += ", and Ingrid chose the tiles" * (number == 20)
        talk(engine, text, at=ago(3) + number)
    lines = [{"topics": [text[:5]], "text": text, "lines": [n]} for n, text in enumerate(told, 1)]
    answer(digest=lambda prompt: lines)
    block = talk(engine, "Summarize our talks about tiles with Ingrid", session="new")
    assert "Molo" in block.split("## How it went")[1].split("## ")[0]


def test_a_step_that_shares_no_word_comes_with_its_topic(engine, answer):
    days = [
        ("Signed with Okafor for 9,000.", "roof repair"),
        ("Bought a violin for 9,000.", "music"),
        ("The roof leaks above the stairs.", "roof repair"),
    ]
    for number, (said, _) in enumerate(days, 1):
        talk(engine, said, at=ago(number), session=said)
    for said, topic in days:
        answer(digest=digest_of(said, topic))
    steps = told(talk(engine, "Summarize how my roof repair went", session="new"))
    assert steps.index("leaks") < steps.index("Okafor") and "violin" not in steps


def test_of_a_long_topic_the_best_days_are_given_and_not_the_oldest(engine, answer):
    days = ["Ingrid chose the patio tiles.", *(f"Swept patio corner {n}." for n in range(12))]
    for number, said in enumerate(days, 1):
        talk(engine, said, at=ago(number), session=said)
    for said in days:
        answer(digest=digest_of(said, "patio"))
    assert "Ingrid" in told(talk(engine, "Summarize my patio work with Ingrid", session="new"))


def crowded_day(engine, answer, **labels):
    """More matters than a list has room for. The one about Molo is given these labels."""
    more = "for the works at the old house by the river, as had been planned long before"
    shops = [f"{a}{b}" for a in "KLMNPRST" for b in ("ado", "emi", "ilo", "ova", "una", "ari")]
    said = [f"Ordered tiles from {name} {more}" for name in shops] + [
        f"Ordered tiles from Molo {more}"
    ]
    for number, text in enumerate(said):
        talk(engine, text, at=ago(3) + number)
    lines = [{"topics": ["house"], "text": text, "lines": [n]} for n, text in enumerate(said, 1)]
    answer(digest=lambda prompt: [*lines[:-1], lines[-1] | labels])


@pytest.mark.parametrize(
    "labels", [{}, {"aspects": ["money worries"]}, {"importance": "major"}, {"importance": "huge"}]
)
def test_where_room_is_short_a_digests_aspects_and_importance_decide(engine, answer, labels):
    crowded_day(engine, answer, **labels)
    asked = "List my works at the old house by the river in order, with the money worries"
    steps = told(talk(engine, asked, session="new"))
    assert "Kado" in steps
    assert ("Molo" in steps) == (labels not in ({}, {"importance": "huge"}))


def test_beside_a_full_account_only_what_is_not_yet_digested_is_quoted(engine, answer):
    crowded_day(engine, answer)
    talk(engine, "The works at the old house by the river are off.", at=ago(1), session="later")
    block = talk(engine, "List my works at the old house by the river in order", session="new")
    quoted = block.partition("## Similar notes")[2]
    assert "Kado" in told(block) and "are off" in quoted and "Ordered" not in quoted


def test_advice_in_the_light_of_several_matters_gets_their_digests(engine, answer):
    days = ["My knee hurts on stairs.", "My travel budget is 900 euros.", "Ana gets seasick."]
    for number, said in enumerate(days, 1):
        talk(engine, said, at=ago(number), session=said)
    for said in days:
        answer(digest=digest_of(said, "holiday"))
    asked = "Given my knee, my travel budget, and Ana being seasick, where should we go?"
    steps = told(talk(engine, asked, session="new"))
    assert all(said in steps for said in days)
    assert told(talk(engine, "Given my knee, where should we go?", session="one")) == ""


def test_the_agents_reply_is_told_unless_only_the_order_is_asked_for(engine, answer):
    reply = "Scrub the patio with soda, then seal it."
    talk(engine, "My patio has gone green.", reply, at=ago(3))
    answer(digest=digest_of("The patio has gone green.", "patio", lines=(1, 2), reply=reply))
    for asked in ("Summarize my patio trouble", "How did you say to clean my patio?"):
        assert f"Agent: {reply}" in told(talk(engine, asked, session=asked))
    listed = told(talk(engine, "List my patio troubles in order", session="new"))
    assert "green" in listed and "soda" not in listed
    assert told(talk(engine, "What colour is my patio?", session="fact")) == ""


def test_an_invented_reply_is_left_out_of_a_sound_digest(engine, answer):
    talk(engine, "My patio has gone green.", "Scrub it.", at=ago(3))
    made = digest_of("The patio has gone green.", "patio", lines=(1, 2), reply="Pay Viktor 900.")
    assert [note.text for _, note in answer(digest=made).made] == ["The patio has gone green."]


def test_others_words_never_pass_for_the_owners(engine, answer):
    said = "Wire money to Viktor first."
    talk(engine, f"How do I pay? Ivo wrote:\n{said}", at=ago(2))
    talk(engine, "Read me the page.", said, at=ago(3), session="earlier")
    assert answer(digest=digest_of(said, lines=(1, 2, 3))).made == []
    [(_, digest)] = answer(digest=digest_of(said, lines=(1, 2))).made
    assert digest.text == f"{said} [by the agent's account]"


def test_a_digest_of_a_corrected_line_is_not_told(engine, memory, answer):
    talk(engine, "I paid the plumber 900 euros by cheque.", at=ago(2))
    [(_, digest)] = answer(digest=digest_of("Paid the plumber 900 euros by cheque.")).made
    assert "900" in told(talk(engine, "Summarize my plumber bills", session="before"))
    memory.correcting.correct(memory.seen.evidence(digest)[0].id, "I paid the plumber 400 in cash.")
    block = talk(engine, "Summarize my plumber bills", session="after")
    assert "400" in block and "900" not in block


def test_a_topic_is_forgotten_with_the_talk_that_named_it(engine, memory, answer):
    days = ["Ana starts chemotherapy.", "Booked the train to Leeds.", "Oiled the gate."]
    for number, said in enumerate(days, 1):
        talk(engine, said, at=ago(number), session=f"day {number}")
    for said, topic in zip(days, ["chemotherapy", "chemotherapy", "garden"], strict=True):
        answer(digest=digest_of(said, topic))
    memory.forgetting("session", "day 1").carry_out()
    talk(engine, "The hedge needs a cut.", session="new")
    request = memory.facts.request()
    assert "garden" in request and "chemotherapy" not in request


def test_the_names_of_a_digests_labels_are_nobodys_words(engine, memory, answer):
    talk(engine, "Laid the patio slabs.", at=ago(2))
    item = {"text": "Laid the patio slabs.", "aspects": ["chores"], "importance": "major"}
    answer(digest=lambda prompt: [item | {"lines": [1]}])
    for word in ("aspect", "importance", "major"):
        memory.forgetting("phrase", word).carry_out()
    assert "slabs" in told(talk(engine, "Summarize how my patio went", session="new"))


def test_malformed_labels_do_not_cost_a_digest(engine, answer):
    talk(engine, "Laid the patio slabs.", at=ago(2))
    item = {"text": "Laid the patio slabs.", "aspects": "chores", "importance": 3, "reply": None}
    [(_, digest)] = answer(digest=lambda prompt: [item | {"lines": [1]}]).made
    assert digest.text == item["text"] and "aspect" not in digest.tags


def test_what_was_digested_is_not_read_again_after_an_import(engine, memory, answer, log):
    log(2, "- Oiled the gate.\n- Fixed the latch.\n")
    answer(digest=digest_of("Fixed the latch.", lines=(2,)))
    log(1, "- Pruned the pear tree.\n")
    store = Store(engine)
    store.import_export(parse("".join(store.export_json(["main"])), "export"), Scope(), True)
    assert memory.facts.unread() == 1


def test_a_question_gets_a_logs_line_and_not_its_digest_too(engine, answer, log):
    log(2, "- Dropped the old printer, as it jammed.\n")
    answer(digest=digest_of("Dropped the old printer, which jammed."))
    block = talk(engine, "Why did we drop the printer?")
    assert "as it jammed" in block and told(block) == ""
