<root BTCPP_format="4">
  <BehaviorTree ID="Tend" _description="Waits until a bearing runs low, and greases it.">
    <Sequence>
      <RetryUntilSuccessful num_attempts="-1">
        <RunsLow part="{part}" below="30 %"/>
      </RetryUntilSuccessful>
      <!-- Every verb is a leaf already. -->
      <grease actor="{mechanic}" part="{part}"/>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Tend">
      <input_port name="mechanic" type="actor"/>
      <input_port name="part" type="prop"/>
    </SubTree>
  </TreeNodesModel>
</root>
