// gz-transport's raw calls, for C. Its own C interface cuts a message at the
// first zero byte.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct milou_gz_node milou_gz_node;

milou_gz_node *milou_gz_open(const char *partition);
void milou_gz_close(milou_gz_node *node);

bool milou_gz_subscribe(milou_gz_node *node, const char *topic, uintptr_t receiver);
bool milou_gz_advertise(milou_gz_node *node, const char *topic, const char *type);
bool milou_gz_publish(milou_gz_node *node, const char *topic, const char *type, const void *data, size_t size);
bool milou_gz_request(milou_gz_node *node, const char *service, const char *type,
                      const void *data, size_t size, unsigned milliseconds);

// In Go.
void milouGzReceive(uintptr_t receiver, void *data, size_t size);

#ifdef __cplusplus
}
#endif
