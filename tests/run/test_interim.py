import samea
from samea.run import interim


def test_a_callback_sees_each_exact_best_though_noise_is_seldom_judged(monkeypatch, scripted):
    judged, seen, answer = [], [], interim.answer
    monkeypatch.setattr(interim, "answer", lambda ledger: judged.append(ledger.spent) or answer(ledger))
    falling = iter(range(0, -600, -1))
    options = {"strategy": "ga", "seed": 1, "max_evals": 600, "target": -500}
    samea.optimize(lambda x: next(falling), [(0, 1)] * 9, callback=lambda so_far: seen.append(so_far.fun), **options)
    assert seen == list(range(0, -501, -1))
    assert judged[:50] == list(range(1, 51))
    assert len(judged) < 160


def test_an_estimate_follows_the_first_feasible_trial_at_once():
    optimizer, judge = samea.Optimizer([(0, 1)], strategy="ga", seed=1, noisy=True), interim.Interim()
    for number, trial in enumerate(optimizer.ask(100)):
        optimizer.tell(trial, samea.Outcome(number % 7, [1]))
    assert not judge(optimizer.ledger).trial.feasible
    optimizer.tell(*optimizer.ask(), samea.Outcome(3, [-1]))
    assert judge(optimizer.ledger).trial.id == 100
