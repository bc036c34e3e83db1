// SPDX-License-Identifier: GPL-2.0-only
#include "record/assembly/binaries.h"
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/proc.h"
#include "base/text.h"

#define UNUSED_FOR NSEC_PER_SEC
/* Longer, so that a program that unloads its libraries on the way out has gone by then. */
#define UNLOADED_FOR (2 * NSEC_PER_SEC)

struct identification {
	struct binaries *binaries;
	struct binary *binary;
	struct root *root; /* to look for it in, if it has no handle; NULL for ours */
};

static void read_vdso(struct binary *vdso)
{
	vdso->handle = open_vdso();
	vdso->was_read = vdso->handle >= 0 && build_id__read(vdso->handle, &vdso->build_id);
	if (vdso->was_read)
		vdso->file.size = lseek(vdso->handle, 0, SEEK_END);
	else
		close_at(&vdso->handle);
}

void binaries__init(struct binaries *binaries, struct errands *errands, size_t max_open)
{
	*binaries = (struct binaries){
		.errands = errands,
		.our_root = open("/", O_PATH | O_CLOEXEC),
		.has_proc = proc_is_ours(),
		.max_open = max_open,
	};
	read_vdso(&binaries->vdso);
}

static void binary__delete(void *value)
{
	struct binary *binary = value;

	close_at(&binary->handle);
	free(binary->path);
	free(binary);
}

static void root__delete(void *value)
{
	struct root *root = value;

	close_at(&root->dir);
	close_at(&root->mount_ns);
	free(root);
}

void binaries__exit(struct binaries *binaries)
{
	hashmap__exit(&binaries->files, binary__delete);
	hashmap__exit(&binaries->roots, root__delete);
	close_at(&binaries->our_root);
	close_at(&binaries->vdso.handle);
}

static bool is_same_file(int handle, const char *path)
{
	int other __close = open(path, O_PATH | O_CLOEXEC);
	struct statx a, b;

	return stat_cached(handle, &a) && stat_cached(other, &b) && a.stx_ino == b.stx_ino &&
	       a.stx_dev_major == b.stx_dev_major && a.stx_dev_minor == b.stx_dev_minor;
}

struct root *binaries__get_root(struct binaries *binaries, u64 id, u32 local_pid)
{
	struct root *root = hashmap__get(&binaries->roots, id);

	if (!root) {
		root = xclone(&(struct root){ .dir = -1, .mount_ns = -1 }, sizeof(*root));
		hashmap__put(&binaries->roots, id, root);
	}
	root->pin.last_used = coarse_ns();
	if (root->dir >= 0 || !local_pid || !binaries->has_proc ||
	    binaries->nr_open >= binaries->max_open)
		return root;
	root->dir = open(textf("/proc/%u/root", local_pid).s, O_PATH | O_CLOEXEC);
	if (root->dir < 0) {
		binaries->last_miss = coarse_ns();
		return root;
	}
	root->mount_ns = open(textf("/proc/%u/ns/mnt", local_pid).s, O_RDONLY | O_CLOEXEC);
	root->is_ours = is_same_file(root->dir, "/") &&
			is_same_file(root->mount_ns, "/proc/self/ns/mnt");
	/* Ours lasts, so keep it: a process that dies at once cannot tell us its root. */
	root->pin.refs += root->is_ours;
	binaries->nr_open += 2;
	return root;
}

static bool ask_for_identity(void *arg, int channel)
{
	const struct identification *asked = arg;
	const struct binary *binary = asked->binary;
	int root = asked->root ? asked->root->dir : asked->binaries->our_root;

	return errand__say(channel, binary->handle >= 0 ? LEND_FILE : LEND_ROOT, (struct cursor){},
			   NULL, binary->handle >= 0 ? binary->handle : root) &&
	       errand__say(channel, IDENTIFY, cursor__of(&binary->file, sizeof(binary->file)),
			   binary->path, -1);
}

static void take_identity(void *arg, struct message *reply)
{
	struct identification *asked __free = arg;
	struct binaries *binaries = asked->binaries;
	struct binary *binary = asked->binary;
	const struct file_identity *identity = reply ? (const void *)reply->body.data : NULL;

	binary->is_being_read = false;
	binary->pin.refs--;
	binaries->nr_being_read--;
	if (asked->root)
		asked->root->pin.refs--;
	close_at(&binary->handle);
	if (!identity || reply->fd < 0 || identity->build_id.size > BUILD_ID_MAX) {
		binaries->nr_open--;
		binaries->last_miss = coarse_ns();
		return;
	}
	binary->handle = take_fd(&reply->fd);
	binary->was_read = true;
	binary->build_id = identity->build_id;
	binary->owner = identity->owner;
}

static void have_read(struct binaries *binaries, struct binary *binary, struct root *root)
{
	struct identification asked = { binaries, binary, root };

	binary->is_being_read = true;
	binary->pin.refs++;
	binaries->nr_being_read++;
	binaries->nr_open++;
	if (root)
		root->pin.refs++;
	errands__add(binaries->errands,
		     (struct errand){ ask_for_identity, take_identity,
				      xclone(&asked, sizeof(asked)), binary->file.dev });
}

enum likeness { OTHER_FILE, SAME_SIZE_AND_TIME, SAME_FILE };

static enum likeness likeness_of(int handle, const struct file_id *file)
{
	struct statx st;

	if (handle < 0 || !stat_cached(handle, &st) || st.stx_size != file->size ||
	    st.stx_mtime.tv_sec * NSEC_PER_SEC + st.stx_mtime.tv_nsec != file->mtime)
		return OTHER_FILE;
	return st.stx_ino == file->ino ? SAME_FILE : SAME_SIZE_AND_TIME;
}

static int handle_by_process(const struct vma *map, u32 pid)
{
	struct text link = map->flags & MAPPING_EXE ?
				   textf("/proc/%u/exe", pid) :
				   textf("/proc/%u/map_files/%llx-%llx", pid, map->start, map->end);

	return open(link.s, O_PATH | O_CLOEXEC);
}

/* At once, since the process may have a millisecond to live; but only from the kernel's caches. */
static void hold(struct binaries *binaries, struct binary *binary, const struct vma *map,
		 const char *path, struct root *root, u32 pid)
{
	bool has_root = root && root->dir >= 0;
	int by_path __close = cached_handle_in(has_root ? root->dir : binaries->our_root, path);
	enum likeness likeness = likeness_of(by_path, &map->file);
	int by_process __close = likeness != SAME_FILE && pid && binaries->has_proc ?
					 handle_by_process(map, pid) :
					 -1;

	if (likeness_of(by_process, &map->file) > likeness) {
		binary->handle = take_fd(&by_process);
		binary->in_our_root = false;
	} else if (likeness || by_path == -EAGAIN) {
		binary->handle = likeness ? take_fd(&by_path) : -1;
		binary->in_our_root = !has_root || root->is_ours;
	} else {
		return;
	}
	have_read(binaries, binary, has_root ? root : NULL);
}

/* Sets @key to where the file's entry is, or belongs. */
static struct binary *find(const struct binaries *binaries, const struct file_id *file, u64 *key)
{
	struct binary *binary;

	*key = hash_mix(file->ino, file->mtime ^ file->dev);
	/* Whoever picks a file's size and time can pick its hash. */
	while ((binary = hashmap__get(&binaries->files, *key)) &&
	       !file_id__equal(&binary->file, file))
		++*key;
	return binary;
}

static bool is_held(const struct binary *binary)
{
	return binary->handle >= 0 || binary->is_being_read;
}

struct binary *binaries__find_open(struct binaries *binaries, const struct file_id *file)
{
	u64 key;
	struct binary *binary = find(binaries, file, &key);

	if (!binary || !is_held(binary))
		return NULL;
	binary->pin.last_used = coarse_ns();
	return binary;
}

struct binary *binaries__entry(struct binaries *binaries, const struct file_id *file,
			       const char *path)
{
	u64 key;
	struct binary *binary = find(binaries, file, &key);

	if (!binary) {
		binary = xclone(&(struct binary){ .file = *file, .handle = -1 }, sizeof(*binary));
		binary->path = xstrdup(path);
		hashmap__put(&binaries->files, key, binary);
	}
	binary->pin.last_used = coarse_ns();
	return binary;
}

static bool may_hold(const struct binaries *binaries, const struct binary *binary)
{
	/* Its server could leave the cache's thread waiting for ever. */
	return !is_held(binary) && binaries->nr_open < binaries->max_open &&
	       binary->file.fs_magic != FUSE_SUPER_MAGIC;
}

struct binary *binaries__get(struct binaries *binaries, const struct vma *map, const char *path,
			     struct root *root, u32 local_pid)
{
	struct binary *binary = binaries__entry(binaries, &map->file, path);

	if (may_hold(binaries, binary))
		hold(binaries, binary, map, path, root, local_pid);
	if (!is_held(binary))
		binaries->last_miss = coarse_ns();
	return binary;
}

struct binary *binaries__get_again(struct binaries *binaries, const struct binary *old,
				   const struct file_id *file)
{
	struct binary *binary = binaries__entry(binaries, file, old->path);

	if (may_hold(binaries, binary) &&
	    (binary->handle = fcntl(old->handle, F_DUPFD_CLOEXEC, 0)) >= 0) {
		binary->in_our_root = old->in_our_root;
		have_read(binaries, binary, NULL);
	}
	return binary;
}

bool binaries__have_missed(const struct binaries *binaries)
{
	return coarse_ns() - binaries->last_miss < UNUSED_FOR;
}

static bool is_unused(const struct pin *pin)
{
	return !pin->refs && coarse_ns() - pin->last_used > UNUSED_FOR;
}

static bool drop_binary(void *value, void *arg)
{
	struct binaries *binaries = arg;
	struct binary *binary = value;

	if (!is_unused(&binary->pin))
		return false;
	binaries->nr_open -= binary->handle >= 0;
	binary__delete(binary);
	return true;
}

static bool drop_root(void *value, void *arg)
{
	struct binaries *binaries = arg;
	struct root *root = value;

	if (!is_unused(&root->pin))
		return false;
	binaries->nr_open -= root->dir >= 0 ? 2 : 0;
	root__delete(root);
	return true;
}

static bool is_unloaded_everywhere(const struct binary *binary)
{
	return binary->nr_unloaded && binary->nr_unloaded == binary->pin.refs &&
	       coarse_ns() - binary->pin.last_used > UNLOADED_FOR;
}

void binaries__sweep(struct binaries *binaries, last_look_fn *last_look, void *arg)
{
	struct binary *binary;

	hashmap__prune(&binaries->files, drop_binary, binaries);
	hashmap__prune(&binaries->roots, drop_root, binaries);
	hashmap__for_each(binary, &binaries->files) {
		if (binary->handle < 0 || !is_unloaded_everywhere(binary))
			continue;
		last_look(arg, binary);
		close_at(&binary->handle);
		binaries->nr_open--;
	}
}
