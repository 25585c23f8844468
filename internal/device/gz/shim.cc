//go:build gazebo

#include "shim.h"

#include <signal.h>

#include <gz/msgs/boolean.pb.h>

#include <gz/transport/Node.hh>
#include <map>
#include <string>

struct milou_gz_node {
  explicit milou_gz_node(const gz::transport::NodeOptions &options) : node(options) {}

  gz::transport::Node node;
  std::map<std::string, gz::transport::Node::Publisher> publishers;
};

namespace {

// Runs a call with signals blocked, since ZeroMQ fails one that is interrupted,
// as Go's scheduler does at any time. Threads that it starts keep them blocked.
template <typename Call>
auto undisturbed(Call call) -> decltype(call()) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);

  decltype(call()) result{};
  try {
    result = call();
  } catch (const std::exception &) {  // the empty result says that it failed
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return result;
}

std::string bytes(const void *data, size_t size) {
  return size ? std::string(static_cast<const char *>(data), size) : std::string();
}

}  // namespace

milou_gz_node *milou_gz_open(const char *partition) {
  return undisturbed([&]() -> milou_gz_node * {
    gz::transport::NodeOptions options;
    return *partition && !options.SetPartition(partition) ? nullptr : new milou_gz_node(options);
  });
}

void milou_gz_close(milou_gz_node *node) {
  undisturbed([&] {
    delete node;
    return true;
  });
}

bool milou_gz_subscribe(milou_gz_node *node, const char *topic, uintptr_t receiver) {
  return undisturbed([&] {
    return node->node.SubscribeRaw(
        topic, [receiver](const char *data, size_t size, const gz::transport::MessageInfo &) {
          milouGzReceive(receiver, const_cast<char *>(data), size);
        });
  });
}

bool milou_gz_advertise(milou_gz_node *node, const char *topic, const char *type) {
  return undisturbed([&] { return (node->publishers[topic] = node->node.Advertise(topic, type)).Valid(); });
}

bool milou_gz_publish(milou_gz_node *node, const char *topic, const char *type, const void *data, size_t size) {
  return undisturbed([&] { return node->publishers.at(topic).PublishRaw(bytes(data, size), type); });
}

bool milou_gz_request(milou_gz_node *node, const char *service, const char *type,
                      const void *data, size_t size, unsigned milliseconds) {
  return undisturbed([&] {
    std::string response;
    bool served = false;
    gz::msgs::Boolean reply;
    return node->node.RequestRaw(service, bytes(data, size), type, "gz.msgs.Boolean",
                                 milliseconds, response, served) &&
           served && reply.ParseFromString(response) && reply.data();
  });
}
