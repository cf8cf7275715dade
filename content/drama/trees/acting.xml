<root BTCPP_format="4">
  <BehaviorTree ID="TakeMark" _description="Walks to a mark, and turns the way that it faces.">
    <Sequence>
      <Fallback>
        <GoTo actor="{who}" spot="{spot.position}" within="0.05 m" pace="{distance(who, spot) > 25 m ? 1.7 : 1}"/>
        <GoTo name="as near as there is room" actor="{who}" spot="{spot.position}" within="1 m"/>
      </Fallback>
      <LookAt actor="{who}" sight="{spot.faces}" time="0.4 s" _skipIf="!is(who, character)"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Ride" _description="Mounts, rides to a mark, and gets down.">
    <Sequence>
      <SubTree ID="GetOn" who="{=}" steed="{=}"/>
      <SubTree ID="TakeMark" who="{steed}" spot="{=}"/>
      <SubTree ID="GetOff" who="{=}" steed="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="GetOn" _description="Mounts.">
    <mount actor="{who}" steed="{=}" _successIf="rides(who, steed)"/>
  </BehaviorTree>

  <BehaviorTree ID="GetOff" _description="Dismounts.">
    <dismount actor="{who}" steed="{=}"/>
  </BehaviorTree>

  <BehaviorTree ID="EmptyHands" _description="Stows what somebody holds, until they hold no more than so many things besides one.">
    <Repeat num_cycles="2">
      <Sequence>
        <Script code="spare := first(thing in nearby(graspable, who, 2.5 m): holds(who, thing) &amp;&amp; thing != item)"/>
        <stow actor="{who}" item="{spare}" _successIf="count(thing in nearby(graspable, who, 2.5 m): holds(who, thing) &amp;&amp; thing != item) &lt;= keep"/>
      </Sequence>
    </Repeat>
  </BehaviorTree>

  <BehaviorTree ID="Take" _description="Frees a hand, and takes a thing in it.">
    <Sequence _successIf="holds(who, item)">
      <SubTree ID="EmptyHands" who="{=}" item="{=}" keep="1"/>
      <seize actor="{who}" item="{=}" _skipIf="!holds(_, item)"/>
      <grasp actor="{who}" item="{=}" _skipIf="holds(who, item)"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Wield" _description="Holds one thing, and nothing else.">
    <Sequence>
      <SubTree ID="EmptyHands" who="{=}" item="{=}"/>
      <SubTree ID="Take" who="{=}" item="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="HandOver" _description="One goes up to another, and gives them a thing.">
    <Sequence>
      <SubTree ID="Take" who="{=}" item="{=}"/>
      <SubTree ID="Accost" who="{=}" other="{receiver}" apart="0.8 m"/>
      <SubTree ID="EmptyHands" who="{receiver}" item="{=}" keep="1"/>
      <give actor="{who}" item="{=}" receiver="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="SetDown" _description="Puts a thing on a surface.">
    <Sequence>
      <SubTree ID="Take" who="{=}" item="{=}"/>
      <put actor="{who}" item="{=}" surface="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Accost" _description="One goes up to another, who turns to them if they can.">
    <Sequence>
      <Fallback>
        <GoTo actor="{who}" goal="{other}" within="{apart}"/>
        <GoTo name="up to the bars" actor="{who}" spot="{other.position}" within="2.5 m"/>
        <GoTo name="within earshot" actor="{who}" spot="{other.position}" within="4 m"/>
      </Fallback>
      <Parallel>
        <LookAt actor="{who}" sight="{other}" time="0.4 s"/>
        <LookAt actor="{other}" sight="{who}" time="0.4 s" _skipIf="!other.alive || other.asleep"/>
      </Parallel>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Address" _description="One goes up to another, and makes a gesture.">
    <Sequence>
      <SubTree ID="Accost" who="{=}" other="{=}" apart="{sign == 'aim' ? 3 m : sign == 'talk' || sign == 'point' ? 1.3 m : 0.9 m}"/>
      <Race>
        <Gesture actor="{who}" signs="{[sign]}" at="{other}" time="{time}"/>
        <LookAt actor="{other}" sight="{who}" _skipIf="!other.alive || other.asleep"/>
      </Race>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Handle" _description="Goes up to a thing, and makes a gesture.">
    <Sequence>
      <GoTo actor="{who}" goal="{thing}"/>
      <SubTree ID="Signal" who="{=}" thing="{=}" sign="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Signal" _description="Turns to something, and makes a gesture.">
    <Sequence>
      <LookAt actor="{who}" sight="{thing}" time="0.4 s" _skipIf="who.carrier"/>
      <Gesture actor="{who}" signs="{[sign == 'reach' &amp;&amp; distance(who, thing) > 3 m ? 'point' : sign]}" at="{thing}" time="2.2 s"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Pose" _description="Makes a gesture.">
    <Gesture actor="{who}" signs="{[sign]}" time="2.2 s"/>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="TakeMark">
      <input_port name="who" type="actor"/>
      <input_port name="spot" type="object">A mark.</input_port>
    </SubTree>
    <SubTree ID="Ride">
      <input_port name="who" type="actor"/>
      <input_port name="steed" type="actor"/>
      <input_port name="spot" type="object">A mark.</input_port>
    </SubTree>
    <SubTree ID="GetOn">
      <input_port name="who" type="actor"/>
      <input_port name="steed" type="actor"/>
    </SubTree>
    <SubTree ID="GetOff">
      <input_port name="who" type="actor"/>
      <input_port name="steed" type="actor"/>
    </SubTree>
    <SubTree ID="EmptyHands">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="object">It is not stowed.</input_port>
      <input_port name="keep" type="int" default="0"/>
    </SubTree>
    <SubTree ID="Take">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
    </SubTree>
    <SubTree ID="Wield">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
    </SubTree>
    <SubTree ID="HandOver">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
      <input_port name="receiver" type="actor"/>
    </SubTree>
    <SubTree ID="SetDown">
      <input_port name="who" type="actor"/>
      <input_port name="item" type="prop"/>
      <input_port name="surface" type="object"/>
    </SubTree>
    <SubTree ID="Accost">
      <input_port name="who" type="actor"/>
      <input_port name="other" type="actor"/>
      <input_port name="apart" type="m" default="0.9 m"/>
    </SubTree>
    <SubTree ID="Address">
      <input_port name="who" type="actor"/>
      <input_port name="other" type="actor"/>
      <input_port name="sign" type="text" default="talk"/>
      <input_port name="time" type="s" default="2.2 s"/>
    </SubTree>
    <SubTree ID="Handle">
      <input_port name="who" type="actor"/>
      <input_port name="thing" type="object"/>
      <input_port name="sign" type="text" default="reach"/>
    </SubTree>
    <SubTree ID="Signal">
      <input_port name="who" type="actor"/>
      <input_port name="thing" type="object"/>
      <input_port name="sign" type="text" default="point"/>
    </SubTree>
    <SubTree ID="Pose">
      <input_port name="who" type="actor"/>
      <input_port name="sign" type="text" default="talk"/>
    </SubTree>
  </TreeNodesModel>
</root>
