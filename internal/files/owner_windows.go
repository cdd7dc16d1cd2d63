package files

import (
	"io/fs"
	"os"
	"syscall"
)

func hardLinks(file *os.File) int {
	var info syscall.ByHandleFileInformation
	_ = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) // Without it, there are none to know of.
	return int(info.NumberOfLinks)
}

// inheritOwner has nothing to do: on Windows, a new file takes its rights from its directory.
func inheritOwner(*os.File, fs.FileInfo) error { return nil }
