<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>nqueens</Title>
    <AppVersion>0.4.0</AppVersion>
    <Description>Counts N-Queens solutions on every core and compares the count with the published one.</Description>
    <ResultScale>Seconds</ResultScale>
    <Proportion>LIB</Proportion>
    <SubTitle>Time To Count</SubTitle>
    <TimesToRun>3</TimesToRun>
  </TestInformation>
  <TestProfile>
    <Version>1.0.0</Version>
    <SupportedPlatforms>Linux</SupportedPlatforms>
    <SoftwareType>Utility</SoftwareType>
    <TestType>Processor</TestType>
    <License>Free</License>
    <Status>Unverified</Status>
    <EnvironmentSize>20</EnvironmentSize>
    <Maintainer>nqueens</Maintainer>
  </TestProfile>
  <TestSettings>
    <Option>
      <DisplayName>Board Size</DisplayName>
      <Identifier>size</Identifier>
      <Menu>
        <Entry><Name>19</Name><Value>19</Value><Message>About 1 core-second</Message></Entry>
        <Entry><Name>20</Name><Value>20</Value><Message>About 3 core-seconds</Message></Entry>
        <Entry><Name>21</Name><Value>21</Value><Message>About 20 core-seconds</Message></Entry>
        <Entry><Name>22</Name><Value>22</Value><Message>About 1 core-minute</Message></Entry>
        <Entry><Name>23</Name><Value>23</Value><Message>About 10 core-minutes</Message></Entry>
        <Entry><Name>24</Name><Value>24</Value><Message>About 45 core-minutes</Message></Entry>
      </Menu>
    </Option>
  </TestSettings>
</PhoronixTestSuite>
