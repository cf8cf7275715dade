<root BTCPP_format="4">
  <BehaviorTree ID="Villager" _description="Wanders, until the soldier or the robot comes near.">
    <Sequence>
      <Race>
        <Sequence name="notice the team">
          <Sleep name="mind one's own business" msec="{ease}"/>
          <WaitUntil if="any(nearby(team, self, 3.5 m))" every="500"/>
        </Sequence>
        <SubTree ID="Wander"/>
      </Race>
      <SubTree ID="RespondToTeam" villager="{self}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="RespondToTeam" _description="Looks at the team, keeps away, follows the robot, or waves.">
    <Sequence>
      <Script code="member := first(nearby(team, villager, 10 m)); machine := first(nearby(patrol_robot, villager, 10 m))"/>
      <FallbackShuffle weights="4;2;2;3">
        <LookAt name="stare" actor="{villager}" sight="{member}" time="3 s"/>
        <SubTree ID="KeepAway" from="{member}"/>
        <Race name="tag along" _failureIf="!machine">
          <Sleep msec="8000"/>
          <SubTree ID="Trail" follower="{villager}" target="{machine}" gap="2 m"/>
        </Race>
        <Parallel name="greet">
          <LookAt actor="{villager}" sight="{member}" time="2.5 s"/>
          <Gesture actor="{villager}" signs="wave" at="{member}" time="2.5 s"/>
        </Parallel>
      </FallbackShuffle>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="SlipAway" _description="The response of somebody with something to hide.">
    <SubTree ID="KeepAway" from="{first(nearby(team, villager, 10 m))}" distance="7 m" pace="1.5"/>
  </BehaviorTree>

  <BehaviorTree ID="KeepAway" _description="Backs off from something, and then keeps an eye on it.">
    <Sequence>
      <PlaceAway from="{=}" distance="{=}" spot="{spot}"/>
      <GoTo spot="{spot}" within="0.4 m" pace="{=}"/>
      <LookAt sight="{from}" time="1.5 s"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Pocket" _description="Somebody picks up what another has dropped.">
    <grasp actor="{finder}" item="{=}"/>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Villager">
      <input_port name="ease" type="s" default="8 s">How long it takes no notice of the team, after a response or an event.</input_port>
    </SubTree>
    <SubTree ID="RespondToTeam">
      <input_port name="villager" type="actor"/>
    </SubTree>
    <SubTree ID="SlipAway">
      <input_port name="villager" type="actor"/>
    </SubTree>
    <SubTree ID="KeepAway">
      <input_port name="from" type="object"/>
      <input_port name="distance" type="m" default="4 m"/>
      <input_port name="pace" type="number" default="1"/>
    </SubTree>
    <SubTree ID="Pocket">
      <input_port name="finder" type="actor"/>
      <input_port name="item" type="prop"/>
    </SubTree>
  </TreeNodesModel>
</root>
