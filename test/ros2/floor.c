// The least that a robot's stack can cost: an rcl node that takes odometry, scans and transforms, and publishes
// commands and a transform at Milou's rates. It computes nothing.
#include <geometry_msgs/msg/twist.h>
#include <nav_msgs/msg/odometry.h>
#include <rcl/rcl.h>
#include <sensor_msgs/msg/laser_scan.h>
#include <stdlib.h>
#include <tf2_msgs/msg/tf_message.h>

#define TYPE(package, name) ROSIDL_GET_MSG_TYPE_SUPPORT(package, msg, name)

enum { INPUTS = 3, COMMAND_PERIOD_NS = 20000000, COMMANDS_PER_TRANSFORM = 5 };

static void must(rcl_ret_t result) {
  if (result != RCL_RET_OK && result != RCL_RET_TIMEOUT) abort();
}

int main(int argc, const char **argv) {
  rcl_init_options_t options = rcl_get_zero_initialized_init_options();
  rcl_context_t context = rcl_get_zero_initialized_context();
  rcl_node_t node = rcl_get_zero_initialized_node();
  rcl_node_options_t node_options = rcl_node_get_default_options();
  must(rcl_init_options_init(&options, rcl_get_default_allocator()));
  must(rcl_init(argc, argv, &options, &context));
  must(rcl_node_init(&node, "floor", "", &context, &node_options));

  const char *names[INPUTS] = {"odom", "scan", "tf"};
  const rosidl_message_type_support_t *types[INPUTS] = {
      TYPE(nav_msgs, Odometry), TYPE(sensor_msgs, LaserScan), TYPE(tf2_msgs, TFMessage)};
  void *messages[INPUTS] = {nav_msgs__msg__Odometry__create(), sensor_msgs__msg__LaserScan__create(),
                            tf2_msgs__msg__TFMessage__create()};
  rcl_subscription_t inputs[INPUTS] = {0};
  for (int i = 0; i < INPUTS; i++) {
    rcl_subscription_options_t taking = rcl_subscription_get_default_options();
    if (i < 2) taking.qos = rmw_qos_profile_sensor_data;
    must(rcl_subscription_init(&inputs[i], &node, types[i], names[i], &taking));
  }

  rcl_publisher_t commands = {0}, frames = {0};
  rcl_publisher_options_t sending = rcl_publisher_get_default_options();
  must(rcl_publisher_init(&commands, &node, TYPE(geometry_msgs, Twist), "cmd_vel", &sending));
  must(rcl_publisher_init(&frames, &node, types[2], "tf", &sending));
  void *command = geometry_msgs__msg__Twist__create(), *frame = tf2_msgs__msg__TFMessage__create();

  rcl_wait_set_t waiting = rcl_get_zero_initialized_wait_set();
  must(rcl_wait_set_init(&waiting, INPUTS, 0, 0, 0, 0, 0, &context, rcl_get_default_allocator()));
  rcutils_time_point_value_t now, due;
  must(rcutils_steady_time_now(&due));
  for (long sent = 0;;) {
    must(rcutils_steady_time_now(&now));
    if (now >= due) {
      must(rcl_publish(&commands, command, NULL));
      if (++sent % COMMANDS_PER_TRANSFORM == 0) must(rcl_publish(&frames, frame, NULL));
      due += COMMAND_PERIOD_NS;
      continue;
    }

    must(rcl_wait_set_clear(&waiting));
    for (int i = 0; i < INPUTS; i++) must(rcl_wait_set_add_subscription(&waiting, &inputs[i], NULL));
    must(rcl_wait(&waiting, due - now));
    for (int i = 0; i < INPUTS; i++) {
      if (waiting.subscriptions[i] && rcl_take(&inputs[i], messages[i], NULL, NULL) != RCL_RET_OK) rcutils_reset_error();
    }
  }
}
