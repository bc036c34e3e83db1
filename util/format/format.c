// SPDX-License-Identifier: GPL-2.0-only
#include "format/format.h"
#include <zlib.h>
#include <zstd.h>
#include "base/log.h"
#include "model/limits.h"

#define ZSTD_LEVEL    1
#define WORTH_PACKING 128

_Static_assert(sizeof(struct frame_header) == 48, "every format has this frame");

void codec__exit(struct codec *codec)
{
	ZSTD_freeCCtx(codec->packer);
	ZSTD_freeDCtx(codec->unpacker);
	*codec = (struct codec){};
}

static u32 header_crc(const struct frame_header *header)
{
	return crc32_z(0, (const u8 *)header, offsetof(struct frame_header, header_crc));
}

bool frame_header__is_sound(const struct frame_header *header)
{
	return !memcmp(header->magic, FORMAT_MAGIC, FORMAT_MAGIC_SIZE) &&
	       header->header_crc == header_crc(header);
}

bool frame_header__fits(const struct frame_header *header, const void *payload)
{
	return header->payload_crc == crc32_z(0, payload, header->size);
}

void codec__pack(struct codec *codec, const struct record *record, struct buffer *to)
{
	struct frame_header header = {
		.version = FORMAT_VERSION,
		.type = record->type,
		.flags = record->flags & ~RECORD_ZSTD,
		.size = record->size,
		.unpacked_size = record->size,
		.nr_faults = record->nr_faults,
		.first_tai = record->first_tai,
		.tai = record->tai,
	};
	size_t room = ZSTD_compressBound(record->size), packed = record->size;
	u8 *frame = buffer__reserve(to, sizeof(header) + room), *payload = frame + sizeof(header);

	if (!codec->packer)
		codec->packer = ZSTD_createCCtx();
	if (codec->packer && record->size >= WORTH_PACKING)
		packed = ZSTD_compressCCtx(codec->packer, payload, room, record->data, record->size,
					   ZSTD_LEVEL);
	/* An error is a huge size too. */
	if (packed < record->size) {
		header.flags |= RECORD_ZSTD;
		header.size = packed;
	} else if (record->size) {
		memcpy(payload, record->data, record->size);
	}
	memcpy(header.magic, FORMAT_MAGIC, FORMAT_MAGIC_SIZE);
	header.payload_crc = crc32_z(0, payload, header.size);
	header.header_crc = header_crc(&header);
	memcpy(frame, &header, sizeof(header));
	to->size += sizeof(header) + header.size;
}

int codec__unpack(struct codec *codec, const struct frame_header *header, const void *payload,
		  struct buffer *to, struct record *record, const char **why)
{
	to->size = 0;
	if (!(header->flags & RECORD_ZSTD)) {
		buffer__add(to, payload, header->size);
	} else {
		if (header->unpacked_size > MAX_UNPACKED_SIZE)
			return reject_if("it unpacks to more than the limit of 32 MiB", why);
		if (!codec->unpacker && !(codec->unpacker = ZSTD_createDCtx()))
			die("out of memory");
		if (ZSTD_decompressDCtx(codec->unpacker, buffer__reserve(to, header->unpacked_size),
					header->unpacked_size, payload,
					header->size) != header->unpacked_size)
			return reject_if("it does not unpack to its stated size", why);
		to->size = header->unpacked_size;
	}
	*record = (struct record){
		.type = header->type,
		.version = header->version,
		.flags = header->flags,
		.nr_faults = header->nr_faults,
		.first_tai = header->first_tai,
		.tai = header->tai,
		.data = to->data,
		.size = to->size,
		.stored_size = header->size,
	};
	return 0;
}
