package connect

type mdsReader = struct{}

// openMDS adds MDS's reader and, where there is an engine, its writer.
func (s *Services) openMDS(Settings, Options) {}
