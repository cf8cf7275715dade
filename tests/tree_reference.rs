//! Trees behave as they do in BehaviorTree.CPP.
