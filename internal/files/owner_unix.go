//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

func hardLinks(file *os.File) int {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return int(info.Sys().(*syscall.Stat_t).Nlink)
}

// inheritOwner asks for nothing if the owner is right, since some file systems refuse every chown.
func inheritOwner(draft *os.File, existing fs.FileInfo) error {
	info, err := draft.Stat()
	if err != nil {
		return err
	}
	has, wants := info.Sys().(*syscall.Stat_t), existing.Sys().(*syscall.Stat_t)
	if has.Uid == wants.Uid && has.Gid == wants.Gid {
		return nil
	}
	return draft.Chown(int(wants.Uid), int(wants.Gid))
}
