/* Stands in for tracy-capture, which has no package: takes a client's stream and throws it away.
 * It succeeds only once it has had the bytes of as many zones as it was told. Usage: SPANS */
#include "program.h"

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <common/tracy_lz4.hpp>
#include <netinet/in.h>
#include <unistd.h>

static const uint16_t PORT = 8086;

static int connect_to_client()
{
    sockaddr_in address = {};
    address.sin_family = AF_INET;
    address.sin_port = htons(PORT);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    for (;; usleep(10000)) {
        const int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(fd, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0)
            return fd;
        close(fd);
    }
}

static bool put(int fd, const void *data, size_t size)
{
    return send(fd, data, size, MSG_NOSIGNAL) == ssize_t(size);
}

static bool take(int fd, void *data, size_t size)
{
    return recv(fd, data, size, MSG_WAITALL) == ssize_t(size);
}

static bool shake_hands(int fd)
{
    const uint32_t version = tracy::ProtocolVersion;
    tracy::HandshakeStatus status;
    tracy::WelcomeMessage welcome;
    return put(fd, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize) &&
           put(fd, &version, sizeof version) && take(fd, &status, sizeof status) &&
           status == tracy::HandshakeWelcome && take(fd, &welcome, sizeof welcome);
}

/* The unpacked size of the stream up to the client's farewell, or -1. Only the size matters, so
 * zeros serve as the earlier data that a frame refers to. */
static int64_t take_stream(int fd)
{
    static char packed[tracy::LZ4Size], frame[tracy::TargetFrameSize], earlier[64 << 10];
    int64_t total = 0;
    for (tracy::lz4sz_t packed_size; take(fd, &packed_size, sizeof packed_size);) {
        if (packed_size > sizeof packed || !take(fd, packed, packed_size))
            break;
        const int size = tracy::LZ4_decompress_safe_usingDict(
            packed, frame, int(packed_size), sizeof frame, earlier, sizeof earlier);
        if (size < 0)
            break;
        if (size == 1 && tracy::QueueType(frame[0]) == tracy::QueueType::Terminate)
            return total;
        total += size;
    }
    return -1;
}

int main(int argc, char **argv)
{
    const int64_t zones = bench_count(argc, argv, 1);
    const int64_t zone_bytes = int64_t(tracy::QueueDataSize[int(tracy::QueueType::ZoneBegin)] +
                                       tracy::QueueDataSize[int(tracy::QueueType::ZoneEnd)]);
    const int fd = connect_to_client();
    const int64_t bytes = shake_hands(fd) ? take_stream(fd) : -1;
    const tracy::ServerQueryPacket goodbye = { tracy::ServerQueryTerminate, 0, 0 };
    if (put(fd, &goodbye, sizeof goodbye) && bytes >= zones * zone_bytes)
        return 0;
    fprintf(stderr, "the client sent fewer than %" PRId64 " zones\n", zones);
    return 1;
}
