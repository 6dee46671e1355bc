/* What a built executable needs of the file system. Functions that return an int return 0, or a value of errno. */
#ifndef MINDCC_FILES_H
#define MINDCC_FILES_H

#include "system.h"

#include <errno.h>
#include <stdio.h>

#if defined(MC_WINDOWS)

static inline bool mc_is_separator(char letter) { return letter == '/' || letter == '\\'; }

static inline int mc_ensure_folder(const char *path) {
  CreateDirectoryA(path, NULL);
  const DWORD found = GetFileAttributesA(path);
  return found == INVALID_FILE_ATTRIBUTES ? EACCES : found & FILE_ATTRIBUTE_DIRECTORY ? 0 : ENOTDIR;
}

static inline FILE *mc_create_file(const char *path) { return fopen(path, "wb"); }

static inline int mc_replace_file(const char *from, const char *to) {
  return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}

#elif defined(MC_POSIX)

#include <sys/stat.h>

static inline bool mc_is_separator(char letter) { return letter == '/'; }

static inline int mc_ensure_folder(const char *path) {
  struct stat facts;
  const int error = mkdir(path, 0777) ? errno : 0;
  if (!error || (!stat(path, &facts) && S_ISDIR(facts.st_mode))) return 0;
  return error == EEXIST ? ENOTDIR : error;
}

/* It follows no link that someone has put in the file's place. */
static inline FILE *mc_create_file(const char *path) { return fopen(path, "wbx"); }
static inline int mc_replace_file(const char *from, const char *to) { return rename(from, to) ? errno : 0; }

#else

static inline bool mc_is_separator(char letter) { return letter == '/'; }

/* C has no folders. If this one is missing, writing into it will say so. */
static inline int mc_ensure_folder(const char *path) {
  (void)path;
  return 0;
}

static inline FILE *mc_create_file(const char *path) { return fopen(path, "wb"); }

static inline int mc_replace_file(const char *from, const char *to) {
  remove(to);
  return rename(from, to) ? errno : 0;
}

#endif
#endif
