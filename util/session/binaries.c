// SPDX-License-Identifier: GPL-2.0-only
#include "session/binaries.h"
#include <elf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include "base/clock.h"
#include "base/files.h"
#include "base/proc.h"
#include "base/text.h"

#define UNUSED_FOR NSEC_PER_SEC
/* Longer, so that a program that unloads its libraries on the way out has gone by then. */
#define UNLOADED_FOR (2 * NSEC_PER_SEC)

/* Every 64-bit process has the same vDSO as we do. */
static void open_vdso(struct binary *vdso)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	vdso->fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	if (vdso->fd < 0)
		return;
	vdso->file.size = image->e_shoff + (u64)image->e_shnum * image->e_shentsize;
	if (write_all(vdso->fd, image, vdso->file.size) ||
	    !build_id__read(vdso->fd, &vdso->build_id))
		close_at(&vdso->fd);
	vdso->was_read = vdso->fd >= 0;
}

void binaries__init(struct binaries *binaries, size_t max_open)
{
	*binaries = (struct binaries){
		.our_root = open("/", O_PATH | O_CLOEXEC),
		.has_proc = proc_is_ours(),
		.max_open = max_open,
	};
	open_vdso(&binaries->vdso);
}

static void binary__delete(void *value)
{
	struct binary *binary = value;

	close_at(&binary->fd);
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
	close_at(&binaries->vdso.fd);
}

static bool is_same_file(int fd, const char *path)
{
	struct stat a, b;

	return !fstat(fd, &a) && !stat(path, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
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

/* Device numbers differ on btrfs, and inode numbers may on overlayfs. */
static bool is_file(int fd, const struct stat *st, const struct file_id *file)
{
	struct statfs fs;

	if ((u64)st->st_size != file->size || stat__mtime(st) != file->mtime)
		return false;
	return st->st_ino == file->ino || (!fstatfs(fd, &fs) && fs.f_type == OVERLAYFS_SUPER_MAGIC);
}

static bool adopt(struct binary *binary, int opened, const struct stat *st)
{
	int fd __close = opened;
	struct build_id build_id;
	struct stat after;

	if (fd < 0 || !is_file(fd, st, &binary->file) || !build_id__read(fd, &build_id) ||
	    fstat(fd, &after) || stat__mtime(&after) != binary->file.mtime)
		return false;
	binary->was_read = true;
	binary->build_id = build_id;
	binary->fd = take_fd(&fd);
	binary->owner = st->st_uid;
	return true;
}

static bool open_binary(struct binaries *binaries, struct binary *binary, const struct vma *map,
			const char *path, const struct root *root, u32 pid)
{
	bool has_root = root && root->dir >= 0;
	struct text link;
	struct stat st;

	/* Its server could leave us waiting for ever. */
	if (map->file.fs_magic == FUSE_SUPER_MAGIC)
		return false;
	if (adopt(binary, open_regular_in(has_root ? root->dir : binaries->our_root, path, &st),
		  &st)) {
		binary->in_our_root = !has_root || root->is_ours;
		return true;
	}
	if (!pid || !binaries->has_proc)
		return false;
	if (map->flags & MAPPING_EXE)
		link = textf("/proc/%u/exe", pid);
	else
		link = textf("/proc/%u/map_files/%llx-%llx", pid, map->start, map->end);
	return adopt(binary, open_regular(link.s, &st), &st);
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

struct binary *binaries__find_open(struct binaries *binaries, const struct file_id *file)
{
	u64 key;
	struct binary *binary = find(binaries, file, &key);

	if (!binary || binary->fd < 0)
		return NULL;
	binary->pin.last_used = coarse_ns();
	return binary;
}

struct binary *binaries__get(struct binaries *binaries, const struct vma *map, const char *path,
			     const struct root *root, u32 local_pid)
{
	u64 key;
	struct binary *binary = find(binaries, &map->file, &key);

	if (!binary) {
		binary = xclone(&(struct binary){ .file = map->file, .fd = -1 }, sizeof(*binary));
		binary->path = xstrdup(path);
		hashmap__put(&binaries->files, key, binary);
	}
	binary->pin.last_used = coarse_ns();
	if (binary->fd < 0 && binaries->nr_open < binaries->max_open)
		binaries->nr_open += open_binary(binaries, binary, map, path, root, local_pid);
	if (binary->fd < 0)
		binaries->last_miss = coarse_ns();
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
	binaries->nr_open -= binary->fd >= 0;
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
		if (binary->fd < 0 || !is_unloaded_everywhere(binary))
			continue;
		last_look(arg, binary);
		close_at(&binary->fd);
		binaries->nr_open--;
	}
}

bool binary__is_intact(const struct binary *binary)
{
	struct build_id now;

	return binary->fd >= 0 && build_id__read(binary->fd, &now) &&
	       build_id__equal(&now, &binary->build_id);
}
