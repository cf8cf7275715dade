//! The control nodes and decorators of Nav2, the navigation stack of ROS 2, with their names and ports.

mod controls;
mod decorators;

storm_sdk::plugin! {
    nodes: [
        controls::RecoveryNode,
        controls::PipelineSequence,
        controls::NonblockingSequence,
        controls::PersistentSequence,
        controls::RoundRobin,
        decorators::RateController,
        decorators::DistanceController,
        decorators::SpeedController,
        decorators::GoalUpdatedController,
        decorators::SingleTrigger,
    ],
}
