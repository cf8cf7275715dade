//! A small PDDL task, which the story crate's tests use too.

pub(crate) const DOMAIN: &str =
    "(define (domain errands) (:requirements :adl :derived-predicates :action-costs)
(:types person place item)
(:predicates (at ?x ?p - place) (has ?w - person ?i - item) (alive ?w - person) (armed ?w - person))
(:functions (total-cost))
(:derived (armed ?w - person) (exists (?i - item) (has ?w ?i)))
(:action go :parameters (?to - place ?w - person ?from - place)
  :precondition (and (at ?w ?from) (alive ?w) (not (= ?to ?from)))
  :effect (and (not (at ?w ?from)) (at ?w ?to) (increase (total-cost) 1)))
(:action grab :parameters (?i - item ?w - person ?p - place)
  :precondition (and (at ?w ?p)(at?i ?p)) :effect (and (not (at ?i ?p)) (has ?w ?i)))
(:action rampage :parameters (?w - person ?p - place) :precondition (and (armed ?w) (at ?w ?p))
  :effect (forall (?o - person) (when (and (at ?o ?p) (not (= ?o ?w))) (not (alive ?o))))))";
pub(crate) const PROBLEM: &str =
    "(define (problem 01) (:objects Ada Bo - person Home Mill - place Axe - item)
(:init (at ada home) (at bo home) (at axe mill) (alive ada) (alive bo) (= (total-cost) 0))
(:goal (and (has ada axe) (not (alive bo)))) (:metric minimize (total-cost)))";
pub(crate) const PLAN: &str =
    "(go mill ada home)\n(go mill bo home)\n(grab axe ada mill)\n(rampage ada mill)\n";
