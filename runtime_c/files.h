/* What a built executable needs of the file system. Functions that return an int return 0, or a value of errno. */
#ifndef MINDCC_FILES_H
#define MINDCC_FILES_H

#include "system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MC_PATH_BYTES = 4096 };

/* A file in the making, which takes the place of another only when it is whole. */
typedef struct {
  char place[MC_PATH_BYTES], path[MC_PATH_BYTES + 64];
  int lock; /* of the folder that holds it, or -1 */
} mc_draft;

#if defined(MC_POSIX)

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/stat.h>

/* Drafts lie in private folders with this prefix, each with a lock that the system releases when its holder dies. */
#define MC_DRAFT_PREFIX ".mindcc-draft-"

static inline bool mc_is_separator(char letter) { return letter == '/'; }

static inline int mc_ensure_folder(const char *path) {
  struct stat facts;
  const int error = mkdir(path, 0777) ? errno : 0;
  if (!error || (!stat(path, &facts) && S_ISDIR(facts.st_mode))) return 0;
  return error == EEXIST ? ENOTDIR : error;
}

static inline bool mc_is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static inline bool mc_exists(const char *path) {
  struct stat facts;
  return !lstat(path, &facts);
}

static inline FILE *mc_open_regular(const char *path) {
  struct stat facts;
  return !stat(path, &facts) && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
}

/* A program that was found on $PATH knows only its name. Leaves `path` as it is where the system does not tell. */
static inline void mc_locate_program(char *path) {
  const ssize_t length = strchr(path, '/') ? 0 : readlink("/proc/self/exe", path, MC_PATH_BYTES - 1);
  if (length > 0) path[length] = '\0';
}

/* With the final slash; 0 for the working folder. */
static inline size_t mc_folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Follows links to where the contents of `place` lie, or will. */
static inline int mc_follow_links(char *place) {
  struct stat facts;
  char target[MC_PATH_BYTES];
  const int error = stat(place, &facts) ? errno : S_ISREG(facts.st_mode) ? 0 : S_ISDIR(facts.st_mode) ? EISDIR : EEXIST;
  if (error && error != ENOENT) return error;
  for (ssize_t length; (length = readlink(place, target, sizeof target)) > 0;) {
    const size_t start = target[0] == '/' ? 0 : mc_folder_length(place);
    if (start + (size_t)length >= MC_PATH_BYTES) return ENAMETOOLONG;
    memcpy(place + start, target, (size_t)length);
    place[start + (size_t)length] = '\0';
  }
  return 0;
}

static inline int mc_open_lock(const char *holder) {
  char path[MC_PATH_BYTES + 512];
  snprintf(path, sizeof path, "%s/lock", holder);
  return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

static inline int mc_remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *depth) {
  (void)facts, (void)kind, (void)depth;
  return remove(path);
}

static inline void mc_remove_tree(const char *path) { nftw(path, mc_remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

/* Removes the drafts of killed processes. */
static inline void mc_clear_abandoned(const char *folder) {
  DIR *listing = opendir(folder);
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    char holder[MC_PATH_BYTES + 300];
    struct stat facts;
    if (strncmp(entry->d_name, MC_DRAFT_PREFIX, strlen(MC_DRAFT_PREFIX))) continue;
    snprintf(holder, sizeof holder, "%s/%.255s", folder, entry->d_name);
    if (lstat(holder, &facts) || !S_ISDIR(facts.st_mode) || facts.st_uid != geteuid()) continue;
    const int lock = mc_open_lock(holder);
    if (lock < 0) continue;
    if (!flock(lock, LOCK_EX | LOCK_NB)) mc_remove_tree(holder);
    close(lock);
  }
  if (listing) closedir(listing);
}

/* Makes and locks a folder beside the place, and leaves its name in `path`. Until then it may pass for abandoned. */
static inline int mc_make_holder(mc_draft *draft) {
  const int length = (int)mc_folder_length(draft->place);
  char folder[MC_PATH_BYTES + 1];
  snprintf(folder, sizeof folder, "%.*s.", length, draft->place);
  mc_clear_abandoned(folder);
  for (;;) {
    struct stat facts;
    snprintf(draft->path, sizeof draft->path, "%.*s" MC_DRAFT_PREFIX "XXXXXX", length, draft->place);
    if (!mkdtemp(draft->path)) return errno;
    if ((draft->lock = mc_open_lock(draft->path)) < 0) {
      if (errno == ENOENT) continue;
      return errno;
    }
    flock(draft->lock, LOCK_EX); /* on a file system without locks, nothing is ever cleared */
    if (fstat(draft->lock, &facts) || facts.st_nlink) return 0;
    close(draft->lock);
    draft->lock = -1;
  }
}

/* Names the last of `count` drafts, whose place is set. Those of one folder share a holder, and so one descriptor. */
static inline int mc_name_draft(mc_draft *drafts, int count) {
  mc_draft *draft = &drafts[count - 1];
  int error = mc_follow_links(draft->place);
  if (error) return error;
  const size_t folder = mc_folder_length(draft->place), holder = folder + strlen(MC_DRAFT_PREFIX "XXXXXX");
  if (count > 1 && mc_folder_length(draft[-1].place) == folder && !memcmp(draft[-1].place, draft->place, folder))
    memcpy(draft->path, draft[-1].path, holder);
  else if ((error = mc_make_holder(draft)))
    return error;
  snprintf(draft->path + holder, sizeof draft->path - holder, "/%d", count);
  return 0;
}

/* Gives it the earlier file's permissions, as far as this user can, and waits until it is on the disk. */
static inline int mc_settle_draft(const mc_draft *draft, FILE *file) {
  struct stat old;
  const int descriptor = fileno(file);
  if (!stat(draft->place, &old)) {
    mode_t mode = old.st_mode & 0777;
    if (fchown(descriptor, old.st_uid, old.st_gid) && fchown(descriptor, (uid_t)-1, old.st_gid))
      mode &= 0707 | mode << 3; /* another group gets no more than everybody had */
    fchmod(descriptor, mode);
  }
  return fsync(descriptor) ? errno : 0;
}

static inline int mc_place_draft(const mc_draft *draft) { return rename(draft->path, draft->place) ? errno : 0; }

static inline void mc_drop_draft(mc_draft *draft) {
  if (draft->lock < 0) return;
  close(draft->lock);
  *strrchr(draft->path, '/') = '\0';
  mc_remove_tree(draft->path);
}

#else

#if defined(MC_WINDOWS)

#include <io.h>

static inline bool mc_is_separator(char letter) { return letter == '/' || letter == '\\'; }

static inline int mc_ensure_folder(const char *path) {
  CreateDirectoryA(path, NULL);
  const DWORD found = GetFileAttributesA(path);
  return found == INVALID_FILE_ATTRIBUTES ? EACCES : found & FILE_ATTRIBUTE_DIRECTORY ? 0 : ENOTDIR;
}

static inline bool mc_is_same_file(const char *a, const char *b) {
  char first[MC_PATH_BYTES] = "", second[MC_PATH_BYTES] = "";
  GetFullPathNameA(a, sizeof first, first, NULL);
  GetFullPathNameA(b, sizeof second, second, NULL);
  return first[0] && !lstrcmpiA(first, second);
}

static inline void mc_locate_program(char *path) { GetModuleFileNameA(NULL, path, MC_PATH_BYTES); }

static inline int mc_settle_draft(const mc_draft *draft, FILE *file) {
  (void)draft;
  return FlushFileBuffers((HANDLE)_get_osfhandle(_fileno(file))) ? 0 : EIO;
}

static inline int mc_place_draft(const mc_draft *draft) {
  return MoveFileExA(draft->path, draft->place, MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}

#else

static inline bool mc_is_separator(char letter) { return letter == '/'; }

#ifdef __wasi__
#include <sys/stat.h>

static inline int mc_ensure_folder(const char *path) { return mkdir(path, 0777) && errno != EEXIST && errno != ENOENT ? errno : 0; }
#else
/* C has no folders. If this one is missing, writing into it will say so. */
static inline int mc_ensure_folder(const char *path) {
  (void)path;
  return 0;
}
#endif

static inline bool mc_is_same_file(const char *a, const char *b) { return !strcmp(a, b); }
static inline void mc_locate_program(char *path) { (void)path; }

static inline int mc_settle_draft(const mc_draft *draft, FILE *file) {
  (void)draft, (void)file;
  return 0;
}

static inline int mc_place_draft(const mc_draft *draft) {
  remove(draft->place);
  return rename(draft->path, draft->place) ? errno : 0;
}

#endif

static inline FILE *mc_open_regular(const char *path) { return fopen(path, "rb"); }

static inline bool mc_exists(const char *path) {
  FILE *file = fopen(path, "rb");
  if (file) fclose(file);
  return file != NULL;
}

static inline int mc_name_draft(mc_draft *drafts, int count) {
  mc_draft *draft = &drafts[count - 1];
  const size_t length = strlen(draft->place);
  memcpy(draft->path, draft->place, length);
  snprintf(draft->path + length, sizeof draft->path - length, ".%ld.tmp", mc_process());
  return 0;
}

static inline void mc_drop_draft(mc_draft *draft) { remove(draft->path); }

#endif

static inline bool mc_starts_with(const char *path, const char *start) {
  FILE *file = mc_open_regular(path);
  if (!file) return false;
  while (*start && fgetc(file) == (unsigned char)*start) start++;
  rewind(file); /* /dev/stdin may share its position with the next to open it */
  fclose(file);
  return !*start;
}

#endif
