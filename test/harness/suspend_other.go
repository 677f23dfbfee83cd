//go:build !unix

package harness

import (
	"errors"
	"os"
)

func suspend(*os.Process) (resume func() error, err error) { return nil, errors.ErrUnsupported }
