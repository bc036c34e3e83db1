/* SPDX-License-Identifier: GPL-2.0-only */
/* How a record is framed and packed. segvmon-file-format(5) is the specification. */
#ifndef SEGVMON_FORMAT_FORMAT_H
#define SEGVMON_FORMAT_FORMAT_H

#include "base/buffer.h"
#include "model/record.h"

#define FORMAT_MAGIC	  "\x89SEGVMON"
#define FORMAT_MAGIC_SIZE 8
#define FORMAT_VERSION	  3

#define DEFAULT_FILE "segvmon.data"

struct frame_header {
	char magic[FORMAT_MAGIC_SIZE];
	u16 version;
	u8 type, flags;
	u32 size; /* of the payload as stored */
	u32 unpacked_size;
	u32 nr_faults;
	u64 first_tai, tai;
	u32 payload_crc;
	u32 header_crc; /* of all before it */
};

/* Keeps zstd's working memory from one record to the next. All zeros to begin with. */
struct codec {
	struct ZSTD_CCtx_s *packer;
	struct ZSTD_DCtx_s *unpacker;
};

void codec__exit(struct codec *codec);

/* Appends @record to @to, framed, and packed if that helps. */
void codec__pack(struct codec *codec, const struct record *record, struct buffer *to);
/* Fills @record from a checked frame. Its data is in @to. */
int codec__unpack(struct codec *codec, const struct frame_header *header, const void *payload,
		  struct buffer *to, struct record *record, const char **why);

bool frame_header__is_sound(const struct frame_header *header);
bool frame_header__fits(const struct frame_header *header, const void *payload);

#endif
