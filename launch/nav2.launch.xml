<!-- Milou's missions on a robot that Nav2 already drives. Start Nav2 as you always do. -->
<launch>
  <arg name="site"
       description="A site or scenario file with Nav2's map, that map itself, or topic for the map topic."/>
  <arg name="robot"
       description="A built-in model or a robot file. Its body and its speeds count."/>
  <arg name="base_frame" default="base_link"
       description="The robot's frame on tf."/>
  <arg name="use_sim_time" default="false"
       description="Take the time from /clock."/>
  <arg name="state" default=""
       description="The folder of what outlasts a restart, or none. Empty is one under ROS_HOME."/>
  <arg name="namespace" default=""
       description="Nav2's namespace, tf included."/>
  <arg name="team" default="false"
       description="Work with other robots, under the name of the namespace."/>
  <arg name="policy" default=""
       description="A policy of meta-level control, from milou train."/>
  <arg name="params_file" default="$(find-pkg-share milou)/config/params.yaml"
       description="A file like config/params.yaml. What it sets overrides the other arguments."/>
  <arg name="console" default="false"
       description="Serve the console's page and the HTTP API."/>
  <arg name="listen" default=""
       description="HOST:PORT of that page. Empty is the configuration's, or 127.0.0.1:7878."/>
  <arg name="config" default=""
       description="The configuration file of the console and the HTTP API: TLS, webhooks and more."/>

  <group>
    <push-ros-namespace namespace="$(var namespace)"/>

    <node pkg="milou" exec="nav2" name="nav2" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="base_frame" value="$(var base_frame)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="$(var state)" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="deliberator" name="deliberator" output="screen">
      <param name="nav2_interfaces" value="false"/>
      <param name="policy" value="$(var policy)" type="str"/>
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="$(var state)" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="console" name="console" output="screen" if="$(var console)">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="listen" value="$(var listen)" type="str"/>
      <param name="config" value="$(var config)" type="str"/>
      <param name="state" value="$(var state)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
  </group>
</launch>
