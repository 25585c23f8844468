<?xml version="1.0"?>
<package format="3">
  <name>rmf_door_msgs</name>
  <version>0.0.0</version>
  <description>The parts of rmf_door_msgs that Milou's tests need.</description>
  <maintainer email="maintainers@milou.invalid">The Milou project</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
