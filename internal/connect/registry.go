package connect

type registryReader = struct{}

// openRegistry adds the registry's reader and, where there is an engine, its writer.
func (s *Services) openRegistry(Settings, Options) {}
