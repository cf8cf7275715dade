<root BTCPP_format="4">
  <BehaviorTree ID="Wander" _description="Goes from one waypoint of interest to another, for ever.">
    <Repeat num_cycles="-1">
      <Sequence>
        <ForceSuccess>
          <SubTree ID="Stroll" range="{=}"/>
        </ForceSuccess>
        <FallbackShuffle name="linger" weights="3;2;1">
          <Sleep msec="1500"/>
          <Sleep msec="3500"/>
          <Sleep msec="6000"/>
        </FallbackShuffle>
      </Sequence>
    </Repeat>
  </BehaviorTree>

  <BehaviorTree ID="CrowdDisperse" _description="Each actor hurries to an exit, and waits there for a time.">
    <ForEach items="{actors}">
      <ForceSuccess>
        <Sequence>
          <SubTree ID="Stroll" purpose="exit" range="{=}" pace="1.4"/>
          <Sleep msec="{away}"/>
        </Sequence>
      </ForceSuccess>
    </ForEach>
  </BehaviorTree>

  <BehaviorTree ID="Stroll" _description="Walks to a spot at a waypoint.">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence>
        <Fallback>
          <ChooseWaypoint among="{nearby(waypoint, self, range)}" purpose="{=}" spot="{spot}" _skipIf="!any(near in nearby(waypoint, self, range): near.purpose == purpose)"/>
          <ChooseWaypoint name="find the way back" among="{nearby(waypoint, self, 4 * range)}" purpose="{=}" spot="{spot}"/>
        </Fallback>
        <GoTo spot="{spot}" within="0.4 m" pace="{=}"/>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Wander">
      <input_port name="range" type="m" default="15 m">How far it looks for the next waypoint.</input_port>
    </SubTree>
    <SubTree ID="CrowdDisperse">
      <input_port name="actors" type="actors"/>
      <input_port name="range" type="m" default="18 m"/>
      <input_port name="away" type="s" default="4 s"/>
    </SubTree>
    <SubTree ID="Stroll">
      <input_port name="purpose" type="text" default="interest"/>
      <input_port name="range" type="m" default="15 m"/>
      <input_port name="pace" type="number" default="1"/>
    </SubTree>
  </TreeNodesModel>
</root>
