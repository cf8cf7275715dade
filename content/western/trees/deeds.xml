<root BTCPP_format="4">
  <BehaviorTree ID="Steal" _description="Comes up to somebody, looks about, and takes a thing from them.">
    <Sequence>
      <GoTo actor="{who}" goal="{victim}" within="0.8 m" pace="0.7"/>
      <Gesture actor="{who}" signs="inspect" at="{item}" time="1.2 s"/>
      <SubTree ID="Take" who="{=}" item="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Swing" _description="Opens or shuts a door.">
    <Sequence>
      <SubTree ID="GoToDoor" who="{=}" door="{=}"/>
      <swing actor="{who}" door="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="TurnKey" _description="Locks or unlocks a door.">
    <Sequence>
      <SubTree ID="Take" who="{=}" item="{key}"/>
      <SubTree ID="GoToDoor" who="{=}" door="{=}"/>
      <turn_key actor="{who}" door="{=}" key="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="GoToDoor" _description="Stands on a door's own mark, if it has one and there is a way there.">
    <ForceSuccess>
      <Sequence>
        <Script code="spot := first(near in nearby(mark, door, 3 m): near.owner == door)"/>
        <GoTo actor="{who}" spot="{spot.position}" _skipIf="!spot"/>
      </Sequence>
    </ForceSuccess>
  </BehaviorTree>

  <BehaviorTree ID="Pour" _description="Takes a bottle, and fills a glass.">
    <Sequence>
      <SubTree ID="Take" who="{=}" item="{bottle}"/>
      <fill actor="{who}" glass="{=}" bottle="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Drink" _description="Takes a glass, and empties it.">
    <Sequence>
      <SubTree ID="Take" who="{=}" item="{glass}"/>
      <swig actor="{who}" glass="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Converse" _description="One goes up to another, and talks.">
    <Sequence>
      <SubTree ID="Accost" who="{=}" other="{=}" apart="1.4 m"/>
      <Race>
        <Fallback>
          <talk actor="{who}" listener="{other}"/>
          <Gesture name="through the bars" actor="{who}" signs="talk" at="{other}" time="0 s"/>
        </Fallback>
        <Sleep msec="3200"/>
      </Race>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Draw" _description="Takes a thing in hand, and levels it.">
    <Sequence>
      <SubTree ID="Wield" who="{=}" item="{=}"/>
      <Gesture actor="{who}" signs="aim" time="1.8 s"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Holster" _description="Stows a thing.">
    <stow actor="{who}" item="{=}"/>
  </BehaviorTree>

  <BehaviorTree ID="Threaten" _description="Holds somebody at gunpoint.">
    <Sequence>
      <SubTree ID="Accost" who="{=}" other="{victim}" apart="2.5 m"/>
      <menace actor="{who}" victim="{=}" gun="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Shoot" _description="Takes aim, and fires.">
    <Sequence>
      <SubTree ID="Accost" who="{=}" other="{victim}" apart="4 m"/>
      <fire actor="{who}" victim="{=}" gun="{=}"/>
      <Gesture actor="{who}" signs="aim" at="{victim}" time="1.2 s"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Die" _description="Sinks down, and falls.">
    <expire actor="{who}"/>
  </BehaviorTree>

  <BehaviorTree ID="TieUp" _description="Binds somebody with a rope.">
    <Sequence>
      <SubTree ID="Wield" who="{=}" item="{rope}"/>
      <bind actor="{who}" victim="{=}"/>
      <leave_on actor="{who}" victim="{=}" item="{rope}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Untie" _description="Frees somebody, and takes the rope off them.">
    <Sequence>
      <bind actor="{who}" victim="{=}" tight="false"/>
      <Script code="coil := first(near in nearby(rope, victim, 3 m): stows(victim, near))"/>
      <SubTree ID="Take" who="{=}" item="{coil}" _skipIf="!coil"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Arrest" _description="Goes up to somebody, and binds them.">
    <Sequence>
      <SubTree ID="Address" who="{=}" other="{victim}" sign="point" time="1.2 s"/>
      <bind actor="{who}" victim="{=}" by_law="true"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Escort" _description="The prisoner goes ahead, and the escort follows.">
    <Sequence>
      <GoTo actor="{who}" goal="{prisoner}" within="1.5 m"/>
      <Race>
        <SubTree ID="TakeMark" who="{prisoner}" spot="{=}"/>
        <KeepRunningUntilFailure>
          <ForceSuccess>
            <Sequence>
              <GoTo actor="{who}" goal="{prisoner}" within="1.2 m" _skipIf="distance(prisoner, spot) &lt; 3 m"/>
              <Sleep msec="100"/>
            </Sequence>
          </ForceSuccess>
        </KeepRunningUntilFailure>
      </Race>
      <SubTree ID="TakeMark" who="{=}" spot="{post}"/>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Steal">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
      <input_port name="victim" type="actor"/>
    </SubTree>
    <SubTree ID="Swing">
      <input_port name="who" type="actor"/>
      <input_port name="door" type="prop"/>
    </SubTree>
    <SubTree ID="TurnKey">
      <input_port name="who" type="actor"/>
      <input_port name="door" type="prop"/>
      <input_port name="key" type="prop"/>
    </SubTree>
    <SubTree ID="GoToDoor">
      <input_port name="who" type="actor"/>
      <input_port name="door" type="object"/>
    </SubTree>
    <SubTree ID="Pour">
      <input_port name="who" type="actor"/>
      <input_port name="bottle" type="prop"/>
      <input_port name="glass" type="prop"/>
    </SubTree>
    <SubTree ID="Drink">
      <input_port name="who" type="actor"/>
      <input_port name="glass" type="prop"/>
    </SubTree>
    <SubTree ID="Converse">
      <input_port name="who" type="actor"/>
      <input_port name="other" type="actor"/>
    </SubTree>
    <SubTree ID="Draw">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
    </SubTree>
    <SubTree ID="Holster">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
    </SubTree>
    <SubTree ID="Threaten">
      <input_port name="who" type="actor"/>
      <input_port name="victim" type="actor"/>
      <input_port name="gun" type="prop"/>
    </SubTree>
    <SubTree ID="Shoot">
      <input_port name="who" type="actor"/>
      <input_port name="victim" type="actor"/>
      <input_port name="gun" type="prop"/>
    </SubTree>
    <SubTree ID="Die">
      <input_port name="who" type="actor"/>
    </SubTree>
    <SubTree ID="TieUp">
      <input_port name="who" type="actor"/>
      <input_port name="victim" type="actor"/>
      <input_port name="rope" type="prop"/>
    </SubTree>
    <SubTree ID="Untie">
      <input_port name="who" type="actor"/>
      <input_port name="victim" type="actor"/>
    </SubTree>
    <SubTree ID="Arrest">
      <input_port name="who" type="actor"/>
      <input_port name="victim" type="actor"/>
    </SubTree>
    <SubTree ID="Escort">
      <input_port name="who" type="actor"/>
      <input_port name="prisoner" type="actor"/>
      <input_port name="spot" type="object"/>
      <input_port name="post" type="object"/>
    </SubTree>
  </TreeNodesModel>
</root>
