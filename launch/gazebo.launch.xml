<!-- Milou in Gazebo, through its own driver and with no bridge. With no arguments it plays the factory story. -->
<launch>
  <arg name="site" default=""
       description="A scenario, site or ROS map file. Empty is the demo factory."/>
  <arg name="robot" default="$(find-pkg-share milou)/examples/gazebo/robot.yaml"
       description="A robot file whose driver is gazebo. Empty is the scenario's."/>
  <arg name="start" default=""
       description="x,y,yaw of the robot. Empty is the scenario's."/>
  <arg name="use_sim_time" default="true"
       description="Keep Gazebo's time."/>
  <arg name="speedup" default="1"
       description="Simulated seconds in a real one, up to 5."/>
  <arg name="missions" default="true"
       description="Send the scenario's missions."/>
  <arg name="seed" default="1"
       description="Seed of the noise."/>
  <arg name="window" default="true"
       description="Show Gazebo's window."/>
  <arg name="namespace" default=""
       description="Namespace of every name, tf included."/>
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

    <node pkg="milou" exec="gazebo" name="gazebo" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="speedup" value="$(var speedup)"/>
      <param name="missions" value="$(var missions)"/>
      <param name="seed" value="$(var seed)"/>
      <param name="window" value="$(var window)"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="skills" name="skills" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="simulate_skills" value="true"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="navigator" name="navigator" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="deliberator" name="deliberator" output="screen">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="start" value="$(var start)" type="str"/>
      <param name="use_sim_time" value="$(var use_sim_time)"/>
      <param name="state" value="none" type="str"/>
      <param from="$(var params_file)"/>
    </node>

    <node pkg="milou" exec="console" name="console" output="screen" if="$(var console)">
      <param name="site" value="$(var site)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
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
