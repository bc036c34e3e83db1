// SPDX-License-Identifier: GPL-2.0-only
#include "store/input.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/mman.h>
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "format/decode.h"
#include "model/limits.h"
#include "store/sniff.h"

#define MAX_OPEN_FILES 256
#define MAX_REJECTIONS 10

struct indexer {
	struct input *input;
	struct hashmap seen; /* a set of the files, by device and inode */
	size_t max_open;
	u64 recording;
	bool several_recordings;
	struct core_converter converter;
	int cores; /* a file of the records that have been made of them, or -1 */
};

static int spool(const struct buffer *start, int from)
{
	int fd __close = open_temporary("/tmp");
	int err = fd < 0 ? fd : write_all(fd, start->data, start->size) ?: copy_stream(from, fd);

	if (err)
		return err;
	return lseek(fd, 0, SEEK_SET) ? -errno : take_fd(&fd);
}

/* The header's sum of backward steps. It orders one run's records, and no other's. */
static u64 read_shift(struct indexer *indexer, const struct stored_record *frame)
{
	struct input *input = indexer->input;
	struct metadata header __cleanup(metadata__exit) = {};
	struct record record;
	const char *why;

	if (codec__unpack(&input->codec, &frame->header, frame->payload, &input->unpacked, &record,
			  &why))
		return 0;
	if (metadata__decode(&header, &record, &why))
		return 0;
	indexer->several_recordings |= indexer->recording &&
				       indexer->recording != header.host.recording;
	indexer->recording = header.host.recording;
	return header.host.stepped_back;
}

static void index_file(struct indexer *indexer, const char *path, int fd, bool pinned)
{
	struct input *input = indexer->input;
	off_t base = lseek(fd, 0, SEEK_CUR);
	struct reader reader;
	struct stored_record frame;
	u64 shift = 0;

	reader__init(&reader, fd, path);
	repeats__start_file(&input->repeats);
	while (reader__next(&reader, &frame) > 0) {
		progress__update("indexing record %zu", input->entries.nr + 1);
		if (repeats__check(&input->repeats, &frame.header, path))
			continue;
		if (frame.header.type == RECORD_HEADER)
			shift = read_shift(indexer, &frame);
		input->nr_faults += frame.header.nr_faults;
		vec__push(&input->entries, (struct input_entry){
						   .offset = base + frame.offset,
						   .first_tai = frame.header.first_tai,
						   .tai = frame.header.tai,
						   .shift = shift,
						   .run = indexer->recording,
						   .file = input->files.nr,
						   .nr_faults = frame.header.nr_faults,
						   .type = frame.header.type,
						   .flags = frame.header.flags,
					   });
	}
	input->nr_damaged += reader.nr_damaged;
	input->nr_cut_short += reader.nr_cut_short;
	input->failed |= reader.failed;
	reader__exit(&reader);
	/* Keep it open if we can: the recorder may be about to rotate it. */
	pinned |= input->nr_open < indexer->max_open;
	input->nr_open += pinned;
	if (!pinned)
		close_at(&fd);
	vec__push(&input->files, (struct input_file){ xstrdup(path), fd, pinned });
}

static int store_core(struct indexer *indexer, const struct buffer *data, u64 utc)
{
	struct input *input = indexer->input;

	if (indexer->cores < 0)
		indexer->cores = memfd_create("cores", MFD_CLOEXEC);
	input->frame.size = 0;
	codec__pack(&input->codec,
		    &(struct record){ RECORD_CRASH, FORMAT_VERSION, RECORD_CERTAIN, 0, utc, utc,
				      data->data, data->size },
		    &input->frame);
	return write_all(indexer->cores, input->frame.data, input->frame.size);
}

/* Returns whether it is a core. If not, @start has what was taken from a pipe to tell. */
static bool take_core(struct indexer *indexer, const char *path, int fd, struct buffer *start)
{
	struct buffer data __buffer = {};
	struct input *input = indexer->input;
	u64 utc = core_input__time(fd);
	const char *why = "too many files are open; raise the limit with ulimit -n";
	int whole __close = -1;

	if (!sniff_core(fd, start))
		return false;
	whole = core_input__open(fd, start, path);
	progress__update("reading the core");
	if (whole < 0)
		input->failed = true;
	else if (indexer->converter.convert(indexer->converter.arg, whole, utc, &data, &why) ||
		 store_core(indexer, &data, utc))
		input->failed = fail(true, "cannot read the core %s: %s", path, why);
	vec__push(&input->files, (struct input_file){ xstrdup(path), -1 });
	return true;
}

static void cannot_read(struct input *input, const char *path, int error)
{
	const char *remedy = "";

	if (error == ENOENT)
		remedy = "; run segvmon record first, or name a recording with -i";
	else if (error == EACCES)
		remedy =
			"; a recording is private to the user who made it, so use sudo or chown it";
	else if (error == EMFILE)
		remedy = "; raise the limit with ulimit -n";
	say("cannot read %s: %s%s", path, strerror(error), remedy);
	input->failed = true;
}

static bool is_repeat(struct indexer *indexer, const struct stat *st)
{
	u64 key = hash_mix(st->st_dev, st->st_ino);

	if (hashmap__get(&indexer->seen, key))
		return true;
	hashmap__put(&indexer->seen, key, indexer);
	return false;
}

static void index_directory_entry(struct indexer *indexer, const char *path)
{
	struct stat st;
	int fd __close = open_regular(path, &st);
	bool leads_nowhere = (fd == -ENOENT || fd == -ELOOP) && !lstat(path, &st) &&
			     S_ISLNK(st.st_mode);
	struct buffer start __buffer = {};

	if (fd >= 0 && (is_repeat(indexer, &st) || take_core(indexer, path, fd, &start)))
		return;
	if (fd == -EINVAL || leads_nowhere || (fd >= 0 && !belongs_to_input(fd, path))) {
		say_verbose("%s is neither a recording nor a core", path);
	} else if (fd == -ENOENT) {
		say("%s was renamed or removed while its directory was being read; try again",
		    path);
		indexer->input->failed = true;
	} else if (fd < 0) {
		cannot_read(indexer->input, path, -fd);
	} else {
		index_file(indexer, path, take_fd(&fd), false);
	}
}

static void index_directory(struct indexer *indexer, const char *directory)
{
	struct input *input = indexer->input;
	size_t before = input->files.nr;
	struct dirent **names;
	int nr = scandir(directory, &names, NULL, alphasort);

	if (nr < 0) {
		cannot_read(input, directory, errno);
		return;
	}
	for (int i = 0; i < nr; i++) {
		char *path __free = xasprintf("%s/%s", directory, names[i]->d_name);

		index_directory_entry(indexer, path);
		free(names[i]);
	}
	free(names);
	if (input->files.nr == before && !input->failed) {
		say("there is no recording or core in the directory %s", directory);
		input->failed = true;
	}
}

static void add_path(struct indexer *indexer, const char *path, bool may_stream)
{
	bool is_stdin = !strcmp(path, "-");
	int fd __close = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	const char *name = is_stdin ? "standard input" : path;
	struct input *input = indexer->input;
	struct buffer start __buffer = {};
	struct stat st;
	int copy;

	if (fd < 0 || fstat(fd, &st)) {
		cannot_read(input, name, errno);
	} else if (isatty(fd)) {
		say("%s is a terminal; pipe a recording into it, or name one with -i", name);
		input->failed = true;
	} else if (S_ISDIR(st.st_mode)) {
		index_directory(indexer, path);
	} else if (is_repeat(indexer, &st) ||
		   (!S_ISCHR(st.st_mode) && take_core(indexer, name, fd, &start))) {
		return;
	} else if (S_ISREG(st.st_mode) || S_ISCHR(st.st_mode)) {
		index_file(indexer, name, take_fd(&fd), is_stdin);
	} else if (may_stream) {
		input__open_stream(input, take_fd(&fd), name);
		buffer__add(&input->stream.window, start.data, start.size);
	} else if ((copy = spool(&start, fd)) < 0) {
		say("cannot copy %s to a temporary file: %s; set TMPDIR", name, strerror(-copy));
		input->failed = true;
	} else {
		index_file(indexer, name, copy, true);
	}
}

/* Most descriptors are left for the binaries. */
static size_t max_open_files(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	return min(limit.rlim_cur / 4, MAX_OPEN_FILES);
}

int input__open(struct input *input, const char *const *paths, size_t nr, bool may_stream,
		struct core_converter converter)
{
	struct indexer indexer = { input, .max_open = max_open_files(), .converter = converter,
				   .cores = -1 };

	*input = (struct input){};
	for (size_t i = 0; i < nr; i++)
		add_path(&indexer, paths[i], may_stream && nr == 1);
	if (indexer.cores >= 0) {
		lseek(indexer.cores, 0, SEEK_SET);
		index_file(&indexer, "the cores", indexer.cores, true);
	}
	hashmap__exit(&indexer.seen, NULL);
	repeats__exit(&input->repeats);
	if (indexer.several_recordings) {
		vec__for_each(entry, &input->entries)
			entry->shift = 0;
	}
	return input->streaming || input->entries.nr || !input__exit_status(input) ? 0 : -EIO;
}

void input__open_stream(struct input *input, int fd, const char *name)
{
	*input = (struct input){ .streaming = true };
	reader__init(&input->stream, fd, name);
}

void input__open_own(struct input *input, int fd)
{
	input__open_stream(input, fd, "the recorder");
	input->stream.started = input->is_own = true;
}

void input__close(struct input *input)
{
	vec__for_each(file, &input->files) {
		close_at(&file->fd);
		free(file->path);
	}
	vec__exit(&input->files);
	vec__exit(&input->entries);
	if (input->streaming)
		close(input->stream.fd);
	reader__exit(&input->stream);
	repeats__exit(&input->repeats);
	codec__exit(&input->codec);
	buffer__exit(&input->frame);
	buffer__exit(&input->unpacked);
}

static int by_time(const void *a, const void *b, void *by_first)
{
	const struct input_entry *x = a, *y = b;
	u64 x_time = (*(bool *)by_first ? x->first_tai : x->tai) + x->shift;
	u64 y_time = (*(bool *)by_first ? y->first_tai : y->tai) + y->shift;

	return compare(x->type != RECORD_HEADER, y->type != RECORD_HEADER) ?:
		       compare(x_time, y_time)				   ?:
		       compare(x->file, y->file)			   ?:
		       compare(x->offset, y->offset);
}

void input__sort(struct input *input, bool by_first)
{
	if (input->entries.nr)
		qsort_r(input->entries.at, input->entries.nr, sizeof(*input->entries.at), by_time,
			&by_first);
	input->next = 0;
}

void input__reject(struct input *input, const char *why)
{
	if (input->nr_damaged++ < MAX_REJECTIONS)
		say("warning: a damaged record was skipped: %s", why);
}

/* Returns NULL, or why the frame is no longer to be had. */
static const char *read_frame(struct input *input, const struct input_entry *entry,
			      struct frame_header *header)
{
	const struct input_file *file = &input->files.at[entry->file];
	int reopened __close = file->pinned ? -1 : open(file->path, O_RDONLY | O_CLOEXEC);
	int fd = file->pinned ? file->fd : reopened;

	if (fd < 0 && errno == EMFILE)
		return "too many files are open; raise the limit with ulimit -n";
	input->frame.size = 0;
	if (read_at(fd, header, sizeof(*header), entry->offset) ||
	    !frame_header__is_sound(header) || header->size > MAX_RECORD_SIZE ||
	    header->first_tai != entry->first_tai ||
	    read_at(fd, buffer__reserve(&input->frame, header->size), header->size,
		    entry->offset + sizeof(*header)))
		return "its file changed while it was being read";
	return NULL;
}

bool input__load(struct input *input, const struct input_entry *entry, struct buffer *to,
		 struct record *record)
{
	struct frame_header header;
	const char *problem = read_frame(input, entry, &header);

	if (!problem)
		codec__unpack(&input->codec, &header, input->frame.data, to, record, &problem);
	if (problem)
		input__reject(input, problem);
	return !problem;
}

void input__forget_last(struct input *input)
{
	if (input->next)
		input->entries.at[input->next - 1].type = 0;
}

bool input__has_more(const struct input *input)
{
	return input->stream.at < input->stream.window.size;
}

int input__next(struct input *input, u32 types, struct record *record)
{
	const char *problem;
	struct stored_record frame;
	int found;

	while (input->next < input->entries.nr) {
		const struct input_entry *entry = &input->entries.at[input->next++];

		if (!record_types__have(types, entry->type))
			continue;
		if (input__load(input, entry, &input->unpacked, record))
			return 1;
		input__forget_last(input);
	}
	if (!input->streaming)
		return 0;
	while ((found = reader__next(&input->stream, &frame)) > 0) {
		if (!input->is_own &&
		    repeats__check(&input->repeats, &frame.header, input->stream.name))
			continue;
		input->nr_faults += frame.header.nr_faults;
		if (!record_types__have(types, frame.header.type))
			continue;
		if (!codec__unpack(&input->codec, &frame.header, frame.payload, &input->unpacked,
				   record, &problem))
			break;
		input__reject(input, problem);
	}
	return found;
}

u64 input__count_damage(const struct input *input)
{
	return input->nr_damaged + input->stream.nr_damaged;
}

int input__exit_status(const struct input *input)
{
	return input->failed || input->stream.failed || input__count_damage(input);
}
