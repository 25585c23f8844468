<!-- The navigator alone, for a mission layer of your own. Publish on intention to drive it. -->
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
  <arg name="nav_cmd_vel" default="nav_cmd_vel"
       description="Where its TwistStamped commands go: to the skills, or to a base."/>
  <arg name="state" default=""
       description="The folder of what it learns of the site, or none. Empty is one under ROS_HOME."/>
  <arg name="namespace" default=""
       description="Namespace of every name, tf included."/>
  <arg name="team" default="false"
       description="Work with other robots, under the name of the namespace."/>
  <arg name="params_file" default="$(find-pkg-share milou)/config/params.yaml"
       description="A file like config/params.yaml. What it sets overrides the other arguments."/>
  <arg name="rviz" default="false"
       description="Open RViz with Milou's layout."/>

  <group>
    <push-ros-namespace namespace="$(var namespace)"/>

    <node pkg="milou" exec="navigator" name="navigator" output="screen">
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
      <remap from="nav_cmd_vel" to="$(var nav_cmd_vel)"/>
    </node>

    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share milou)/config/milou.rviz" if="$(var rviz)">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <remap from="/tf" to="tf"/>
      <remap from="/tf_static" to="tf_static"/>
    </node>
  </group>
</launch>
