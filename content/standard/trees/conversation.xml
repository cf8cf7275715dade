<root BTCPP_format="4">
  <BehaviorTree ID="Conversation" _description="Any number of actors gather at a place, and take turns to talk.">
    <Sequence>
      <SubTree ID="Gather" actors="{=}" place="{=}"/>
      <SubTree ID="DoConversation" actors="{=}" signs="{=}" turns="{=}" turn_time="{=}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Argument" _description="A conversation in which people point, and cut each other short.">
    <SubTree ID="Conversation" actors="{=}" place="{=}" signs="point;strike;point;talk" turns="10" turn_time="1.1 s"/>
  </BehaviorTree>

  <BehaviorTree ID="Gather" _description="Each actor walks to a place of their own in a ring.">
    <ForEach items="{actors}">
      <Sequence>
        <PlaceAround centre="{place}" among="{actors}" spot="{spot}"/>
        <Fallback>
          <GoTo spot="{spot}"/>
          <GoTo name="as near as there is room" spot="{spot}" within="1.5 m"/>
        </Fallback>
      </Sequence>
    </ForEach>
  </BehaviorTree>

  <BehaviorTree ID="DoConversation" _description="One speaker after another is chosen at random.">
    <Sequence>
      <Script code="last := none"/>
      <Repeat num_cycles="{turns}">
        <Sequence>
          <Choose among="{actors}" except="{count(actors) > 1 ? last : none}" chosen="{speaker}"/>
          <SubTree ID="FocusOn" subject="{speaker}" actors="{=}" signs="{=}" time="{turn_time}" _post="last := speaker"/>
        </Sequence>
      </Repeat>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="FocusOn" _description="The subject gestures, while all the others face them.">
    <Race>
      <Gesture actor="{subject}" signs="{signs}" at="{first(other in actors: other != subject)}" time="{time}" spread="0.3"/>
      <ForEach items="{actors}">
        <LookAt sight="{self == subject ? first(other in actors: other != subject) : subject}" _skipIf="count(actors) == 1"/>
      </ForEach>
    </Race>
  </BehaviorTree>

  <BehaviorTree ID="Meet" _description="Two actors walk up to each other, and stand face to face.">
    <Sequence>
      <Parallel>
        <GoTo actor="{one}" goal="{other}" within="{apart}"/>
        <GoTo actor="{other}" goal="{one}" within="{apart}"/>
      </Parallel>
      <Parallel>
        <LookAt actor="{one}" sight="{other}" time="0.4 s"/>
        <LookAt actor="{other}" sight="{one}" time="0.4 s"/>
      </Parallel>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="ShakeHands" _description="Two actors meet and reach out, with nothing to hand over.">
    <Sequence>
      <SubTree ID="Meet" one="{=}" other="{=}"/>
      <Parallel>
        <Gesture actor="{one}" signs="offer" at="{other}" time="1.6 s"/>
        <Gesture actor="{other}" signs="offer" at="{one}" time="1.6 s"/>
      </Parallel>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Conversation">
      <input_port name="actors" type="actors"/>
      <input_port name="place" type="position">Where they meet.</input_port>
      <input_port name="signs" type="text[]" default="talk">The gestures that speakers choose from.</input_port>
      <input_port name="turns" type="int" default="5"/>
      <input_port name="turn_time" type="s" default="3 s"/>
    </SubTree>
    <SubTree ID="Argument">
      <input_port name="actors" type="actors"/>
      <input_port name="place" type="position"/>
    </SubTree>
    <SubTree ID="Gather">
      <input_port name="actors" type="actors"/>
      <input_port name="place" type="position"/>
    </SubTree>
    <SubTree ID="DoConversation">
      <input_port name="actors" type="actors"/>
      <input_port name="signs" type="text[]" default="talk"/>
      <input_port name="turns" type="int" default="5"/>
      <input_port name="turn_time" type="s" default="3 s"/>
    </SubTree>
    <SubTree ID="FocusOn">
      <input_port name="actors" type="actors"/>
      <input_port name="subject" type="object">One of the actors.</input_port>
      <input_port name="signs" type="text[]" default="talk"/>
      <input_port name="time" type="s" default="3 s"/>
    </SubTree>
    <SubTree ID="Meet">
      <input_port name="one" type="actor"/>
      <input_port name="other" type="actor"/>
      <input_port name="apart" type="m" default="0.9 m">How near is near enough.</input_port>
    </SubTree>
    <SubTree ID="ShakeHands">
      <input_port name="one" type="actor"/>
      <input_port name="other" type="actor"/>
    </SubTree>
  </TreeNodesModel>
</root>
