<root BTCPP_format="4">
  <BehaviorTree ID="Haggle" _description="A customer and a vendor argue over a price. If they agree, whoever has the item sells it.">
    <Sequence>
      <Parallel>
        <GoTo actor="{customer}" spot="{vendor.stall.front}" within="0.1 m"/>
        <GoTo actor="{vendor}" spot="{vendor.stall.post}" within="0.1 m"/>
      </Parallel>
      <SubTree ID="DoConversation" actors="{[vendor, customer]}" signs="talk;talk;point" turns="4" turn_time="1.8 s"/>
      <Chance name="they agree" odds="{=}" _onFailure="_reason := 'they do not agree on a price'"/>
      <Script code="sells := holds(customer, item)"/>
      <StartEvent tree="ExchangeItem" giver="{sells ? customer : vendor}" receiver="{sells ? vendor : customer}" item="{=}" price="{item.price}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="ExchangeItem" _description="Two actors meet, one pays, and the other hands the item over.">
    <Sequence>
      <grasp actor="{giver}" item="{=}" _skipIf="holds(giver, item)"/>
      <SubTree ID="Meet" one="{giver}" other="{receiver}" apart="1.25 m"/>
      <Script code="had := receiver.coins"/>
      <!-- However it is broken off, nobody is left having paid for nothing. -->
      <TryCatch catch_on_halt="true">
        <pay actor="{receiver}" payee="{giver}" amount="{price}" _skipIf="price == 0"/>
        <give actor="{giver}" item="{=}" receiver="{=}"/>
        <pay name="refund" actor="{giver}" payee="{receiver}" amount="{price}" _skipIf="receiver.coins == had || holds(receiver, item)"/>
      </TryCatch>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Vendor" _description="Keeps a stall in order, and cries its wares.">
    <Sequence>
      <GoTo spot="{self.stall.post}" within="0.1 m"/>
      <put item="{first(ware in nearby(goods, self, 2 m): holds(self, ware))}" surface="{self.stall}" _skipIf="!holds(self, _)"/>
      <LookAt sight="{self.stall.front}" time="0.4 s"/>
      <FallbackShuffle weights="3;2;1">
        <Sleep msec="5000"/>
        <Gesture signs="talk;wave" at="{self.stall.front}" spread="0.4"/>
        <Gesture signs="inspect" at="{self.stall}"/>
      </FallbackShuffle>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Haggle">
      <input_port name="vendor" type="actor"/>
      <input_port name="customer" type="actor"/>
      <input_port name="item" type="prop">On the vendor's stall, or in the customer's hand.</input_port>
      <input_port name="odds" type="number" default="0.8">How likely they are to agree.</input_port>
    </SubTree>
    <SubTree ID="ExchangeItem">
      <input_port name="giver" type="actor"/>
      <input_port name="receiver" type="actor"/>
      <input_port name="item" type="prop"/>
      <input_port name="price" type="int" default="0">In coins.</input_port>
    </SubTree>
  </TreeNodesModel>
</root>
