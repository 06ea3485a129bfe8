"""Decisions on planted draws, so that each chance is a count of them."""

import numpy as np
import pytest
from numpy import log, nan

from corecast.cpu.advice.decision import Goal, among, best_known, decide, order_of
from corecast.cpu.advice.speeds import Speeds


def decided(draws, cost=None, divisor=None, known=None, **goal):
    """Each machine has one speed, or ten draws of it. Its interval spans them all."""
    draws = log([np.broadcast_to(own, 10) for own in draws])
    speeds = Speeds(np.quantile(draws, [0.5, 0, 1], axis=1).T, draws)
    cost, known = (np.ones(len(draws)) if given is None else given for given in (cost, known))
    divisor = None if divisor is None else np.array(divisor, float)
    return decide(speeds, np.array(cost, float), divisor, np.array(known, bool), Goal(**goal))


def mostly(speed, count, otherwise):
    return [speed] * count + [otherwise] * (10 - count)


def test_the_chance_of_being_best_goes_by_the_price():
    draws, cost = [mostly(3, 3, 1.5), 1, 9], [2, 1, nan]
    by_price, by_speed = decided(draws, cost), decided(draws, cost, divisor=[1, 1, 1])
    assert list(by_price.columns["chance_best"]) == pytest.approx([0.3, 0.7, nan], nan_ok=True)
    assert (list(by_price.order), by_price.held_back) == ([1, 0, 2], None)
    assert list(by_speed.columns["chance_best"]) == [0, 0, 1]
    assert list(by_speed.order) == [2, 0, 1]


def test_by_watt_the_speed_is_divided_by_the_power():
    assert list(decided([3, 2, 1], divisor=[300, 100, 60]).order) == [1, 2, 0]


def test_those_without_a_price_come_last_by_speed():
    assert list(decided([2, 3, 1], [nan, nan, 1]).order) == [2, 1, 0]
    # Even if they meet the deadline, and the one with a price never does.
    assert list(decided([3, 0.5], [nan, 1], least_log_speed=0).order) == [1, 0]
    # Among them too, those in time lead.
    late = decided([mostly(3, 7, 0.5), 2, 1], [nan, nan, 1], least_log_speed=0)
    assert list(late.order) == [2, 1, 0]


def test_equal_bills_share_the_chance_and_the_faster_machine_leads():
    # Three at 10 cents come to 0.30000000000000004.
    found = decided([1, 3], [0.1, 0.3], total_log_speed=log(3))
    assert (list(found.order), list(found.columns["chance_best"])) == ([1, 0], [0.5, 0.5])


def test_a_demand_takes_whole_machines_and_at_least_one():
    found = decided([36, 35.9, 1000, [30] + [40] * 8 + [60]], total_log_speed=log(360))
    assert list(found.columns["count"]) == [10, 11, 1, 9]
    assert (found.columns["count_low"][3], found.columns["count_high"][3]) == (6, 12)
    assert list(decided([1e300], total_log_speed=log(1e-300)).columns["count"]) == [1]


def test_todays_count_is_a_demand_and_stays_as_it_is():
    speeds = log([[2.0], [4], [3]])
    assert Goal(today=1, count_today=5).counts(speeds).T.tolist() == [[10, 5, 7]]
    assert Goal(None, log(12), 1, count_today=5).counts(speeds).T.tolist() == [[6, 5, 4]]


def test_a_bought_machine_saves_nothing_by_being_early():
    question = {"draws": [2, 8], "cost": [1, 2], "least_log_speed": 0}
    assert list(decided(**question).order) == [1, 0]
    assert list(decided(**question, pays_by_machine=True).order) == [0, 1]


def test_a_saving_is_a_share_of_todays_bill():
    found = decided([2, [1] + [4] * 8 + [8]], [10, 15], today=0).columns
    ends = [found[name][1] for name in ("saving", "saving_low", "saving_high")]
    assert ends == pytest.approx([0.25, -2, 0.625])
    assert found["saving"][0] == 0
    counted = decided([2, 4], [10, 15], today=0, count_today=3).columns
    assert (list(counted["count"]), list(counted["saving"])) == ([3, 2], [0, 0])


@pytest.mark.parametrize(
    ("speed", "cost", "first"),
    [
        (1, 0.969, 1),
        (1, 0.971, 0),
        (mostly(2, 8, 0.5), 1, 1),
        (mostly(2, 7, 0.5), 1, 0),
        (mostly(2, 7, 1), 1, 0),
    ],
)
def test_a_move_must_save_3_percent_and_save_something_in_8_draws_of_10(speed, cost, first):
    assert decided([1, speed], [1, cost], today=0).order[0] == first


def test_a_clear_saving_leads_today_even_if_it_is_little_known():
    assert list(decided([1, mostly(2, 9, 0.5)], known=[1, 0], today=0).order) == [1, 0]


def test_by_speed_todays_machine_has_no_advantage():
    assert list(decided([1, 1.01], divisor=[1, 1], today=0).order) == [1, 0]


def test_those_that_meet_a_deadline_in_9_draws_of_10_lead_and_the_rest_go_by_their_chance():
    draws = [0.5, 0.9, mostly(2, 7, 0.5), mostly(1, 8, 0.5), 4, mostly(1, 9, 0.5)]
    found = decided(draws, [0.1, 0.5, 1, 1, 40, 5], least_log_speed=0)
    assert list(found.columns["chance_within"]) == [0, 0, 0.7, 0.8, 1, 0.9]
    assert list(found.order) == [5, 4, 3, 2, 1, 0]
    assert list(found.columns["chance_best"]) == pytest.approx([0, 0, 0.7, 0.1, 0.1, 0.1])


def test_a_dear_machine_in_time_comes_before_a_cheap_one_that_may_be_late():
    found = decided([1, mostly(2, 8, 0.5), 1], [1, 0.1, 9], today=0, least_log_speed=0)
    assert list(found.order) == [0, 2, 1]


def test_a_draw_in_which_all_are_late_has_no_winner():
    found = decided([mostly(2, 4, 0.5), 0.5], least_log_speed=0)
    assert list(found.columns["chance_best"]) == pytest.approx([0.4, 0])


def test_a_little_known_cpu_leads_only_if_it_does_at_the_slow_end_too():
    lucky = decided([2, mostly(3, 9, 1), 1.5], known=[True, False, True])
    assert (list(lucky.order), lucky.held_back) == ([0, 1, 2], 1)
    sure = decided([2, mostly(3, 9, 2), 1.5], known=[True, False, True])
    assert decided([2, mostly(3, 9, 1), 0.5], known=[1, 0, 1], least_log_speed=0).held_back == 1
    assert (list(sure.order), sure.held_back) == ([1, 0, 2], None)


def test_a_known_cpu_that_misses_the_deadline_holds_none_back():
    found = decided([0.9, mostly(9, 9, 1), 2], [0.2, 2, 1], known=[1, 0, 0], least_log_speed=0)
    assert (list(found.order), found.held_back) == ([1, 2, 0], None)


@pytest.mark.parametrize(
    ("values", "known", "speeds", "order"),
    [
        # The faster of two equal known ones is the one to beat.
        ([(5, 1), (5, 4), (6, 3)], [1, 1, 0], [1, 2, 3], [1, 0, 2]),
        # One that is no better than the best known is not held back, nor lifted.
        ([(5, 4), (5, 1), (3, 1), (4, 4)], [1, 0, 0, 1], [1, 2, 3, 4], [1, 0, 3, 2]),
        ([(nan, nan), (5, 4), (6, 1)], [1, 1, 0], [3, 1, 2], [1, 2, 0]),
        ([(nan, nan), (5, 4), (6, 1)], [1, 0, 0], [3, 1, 2], [2, 1, 0]),
    ],
)
def test_only_the_best_known_cpu_holds_others_back(values, known, speeds, order):
    assert list(order_of(np.array(values, float), np.array(known, bool), np.array(speeds))) == order


def test_speeds_are_relative_to_the_known_machine_of_best_value():
    speeds, cost = log([9, 4, 3, 99]), np.array([nan, 400, 200, 1])
    assert best_known(speeds, cost, np.array([True, True, True, False])) == 2
    assert best_known(speeds, cost, np.array([True, False, False, False])) == 3


def test_a_goal_finds_todays_machine_among_fewer_rows():
    assert among(Goal(1.5), np.array([3, 7, 9]), 7, 4) == Goal(1.5, today=1, count_today=4)
