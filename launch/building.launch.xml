<!-- The node that works a building's doors and lifts. Start one for the building, and not one for each robot. -->
<launch>
  <arg name="site"
       description="The site or scenario file that the robots have."/>
  <arg name="rmf" default="true"
       description="Ask Open-RMF for the doors and lifts that have no skills. False leaves them to another node."/>
  <arg name="fleet" default="milou"
       description="What the robots are called together in Open-RMF."/>
  <arg name="use_sim_time" default="false"
       description="Take the time from /clock."/>

  <!-- Open-RMF's sessions never expire, so a node that has died must come back to end them. -->
  <node pkg="milou" exec="building" name="building" output="screen" respawn="true" respawn_delay="2">
    <param name="site" value="$(var site)" type="str"/>
    <param name="rmf" value="$(var rmf)"/>
    <param name="fleet" value="$(var fleet)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
  </node>
</launch>
