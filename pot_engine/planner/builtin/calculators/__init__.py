"""Calculators: each knows one kind of table, and answers its own questions before the grammar is tried."""

from pot_engine.planner.builtin.calculators.breaks import plan_breaks
from pot_engine.planner.builtin.calculators.entries import plan_entry
from pot_engine.planner.builtin.calculators.investments import plan_investment
from pot_engine.planner.builtin.calculators.loans import plan_loan
from pot_engine.planner.builtin.calculators.schedules import plan_schedule
from pot_engine.planner.builtin.calculators.tier_lists import plan_tier_list
from pot_engine.planner.builtin.calculators.tiers import plan_tiers

CALCULATORS = (plan_entry, plan_schedule, plan_loan, plan_breaks, plan_tier_list, plan_tiers, plan_investment)
