<!-- Milou on a robot whose own driver publishes odometry and ranges, and takes cmd_vel. -->
<launch>
  <arg name="site"
       description="A site, scenario or ROS map file, or topic to take the map from the map topic."/>
  <arg name="robot"
       description="A built-in model or a robot file."/>
  <arg name="floor" default="" description="The floor of the start, in a building that has floors."/>
  <arg name="start" default=""
       description="x,y,yaw of the robot. Empty is a scenario's, or else waits for initialpose or a localiser."/>
  <arg name="use_sim_time" default="false"
       description="Take the time from /clock."/>
  <arg name="odom" default="odom"
       description="The base's odometry topic."/>
  <arg name="scan" default="scan"
       description="The lidar's topic."/>
  <arg name="cmd_vel" default="cmd_vel"
       description="The base's command topic."/>
  <arg name="cmd_vel_stamped" default="false"
       description="Publish TwistStamped on cmd_vel. False takes the type from the base."/>
  <arg name="state" default=""
       description="The folder of what outlasts a restart, or none. Empty is one under ROS_HOME."/>
  <arg name="namespace" default=""
       description="Namespace of every name, tf included."/>
  <arg name="team" default="false"
       description="Work with other robots, under the name of the namespace."/>
  <arg name="policy" default=""
       description="A policy of meta-level control, from milou train."/>
  <arg name="params_file" default="$(find-pkg-share milou)/config/params.yaml"
       description="A file like config/params.yaml. What it sets overrides the other arguments."/>
  <arg name="one_process" default="false"
       description="Run the three nodes in one process, which takes less CPU and memory."/>
  <arg name="console" default="false"
       description="Serve the console's page and the HTTP API."/>
  <arg name="listen" default=""
       description="HOST:PORT of that page. Empty is the configuration's, or 127.0.0.1:7878."/>
  <arg name="config" default=""
       description="The configuration file of the console and the HTTP API: TLS, webhooks and more."/>
  <arg name="rviz" default="false"
       description="Open RViz with Milou's layout."/>

  <group>
    <push-ros-namespace namespace="$(var namespace)"/>

    <node pkg="milou" exec="robot" output="screen" if="$(var one_process)">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="cmd_vel_stamped" value="$(var cmd_vel_stamped)"/>
      <param name="state" value="$(var state)" type="str"/>
      <param name="policy" value="$(var policy)" type="str"/>
      <param from="$(var params_file)"/>
      <remap from="odom" to="$(var odom)"/>
      <remap from="scan" to="$(var scan)"/>
      <remap from="cmd_vel" to="$(var cmd_vel)"/>
    </node>

    <node pkg="milou" exec="skills" name="skills" output="screen" unless="$(var one_process)">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="cmd_vel_stamped" value="$(var cmd_vel_stamped)"/>
      <param name="state" value="$(var state)" type="str"/>
      <param from="$(var params_file)"/>
      <remap from="odom" to="$(var odom)"/>
      <remap from="scan" to="$(var scan)"/>
      <remap from="cmd_vel" to="$(var cmd_vel)"/>
    </node>

    <node pkg="milou" exec="navigator" name="navigator" output="screen" unless="$(var one_process)">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="$(var state)" type="str"/>
      <param from="$(var params_file)"/>
      <remap from="odom" to="$(var odom)"/>
      <remap from="scan" to="$(var scan)"/>
    </node>

    <node pkg="milou" exec="deliberator" name="deliberator" output="screen" unless="$(var one_process)">
      <param name="policy" value="$(var policy)" type="str"/>
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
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
      <remap from="scan" to="$(var scan)"/>
    </node>

    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share milou)/config/milou.rviz" if="$(var rviz)">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <remap from="/tf" to="tf"/>
      <remap from="/tf_static" to="tf_static"/>
    </node>
  </group>
</launch>
