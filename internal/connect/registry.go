package connect

import "github.com/sluice-gitops/sluice/internal/registry"

// openRegistry adds the registry's reader and, where there is an engine, its writer.
func (s *Services) openRegistry(settings Settings, o Options) {
	switch {
	case settings.Registry == nil:
		s.Observer = append(s.Observer, registry.Unconfigured{})
		return
	case s.Engine == nil:
		s.Registry = registry.NewReader(o.rest(*settings.Registry))
	default:
		client := registry.NewClient(o.rest(*settings.Registry))
		s.Registry, s.Engine.Registry = client.Reader, client
	}
	s.Observer, s.closers = append(s.Observer, s.Registry), append(s.closers, s.Registry.Close)
}
