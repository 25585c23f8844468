<!-- Milou in its own simulator. With no arguments it plays the factory story. -->
<launch>
  <arg name="site" default=""
       description="A scenario, site or ROS map file. Empty is the demo factory."/>
  <arg name="robot" default=""
       description="A built-in model or a robot file. Empty is the scenario's."/>
  <arg name="floor" default="" description="The floor of the start, in a building that has floors."/>
  <arg name="start" default=""
       description="x,y,yaw of the robot. Empty is the scenario's."/>
  <arg name="use_sim_time" default="true"
       description="Keep simulated time, which a speed-up needs."/>
  <arg name="speedup" default="1"
       description="Simulated seconds in a real one."/>
  <arg name="missions" default="true"
       description="Send the scenario's missions."/>
  <arg name="seed" default="1"
       description="Seed of the noise."/>
  <arg name="cmd_vel_stamped" default="false"
       description="The base takes TwistStamped on cmd_vel, and not Twist."/>
  <arg name="namespace" default=""
       description="Namespace of every name, tf included."/>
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
  <arg name="rviz" default="false"
       description="Open RViz with Milou's layout."/>

  <group>
    <push-ros-namespace namespace="$(var namespace)"/>

    <node pkg="milou" exec="sim" name="sim" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="speedup" value="$(var speedup)"/>
      <param name="missions" value="$(var missions)"/>
      <param name="seed" value="$(var seed)"/>
      <param name="cmd_vel_stamped" value="$(var cmd_vel_stamped)"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="skills" name="skills" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="cmd_vel_stamped" value="$(var cmd_vel_stamped)"/>
      <param name="simulate_skills" value="true"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="navigator" name="navigator" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="deliberator" name="deliberator" output="screen">
      <param name="policy" value="$(var policy)" type="str"/>
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="floor" value="$(var floor)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="console" name="console" output="screen" if="$(var console)">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="team" value="$(var team)"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="listen" value="$(var listen)" type="str"/>
      <param name="config" value="$(var config)" type="str"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share milou)/config/milou.rviz" if="$(var rviz)">
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <remap from="/tf" to="tf"/>
      <remap from="/tf_static" to="tf_static"/>
    </node>
  </group>
</launch>
