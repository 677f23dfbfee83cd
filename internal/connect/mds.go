package connect

import "github.com/sluice-gitops/sluice/internal/mds"

// openMDS adds MDS's reader and, where there is an engine, its writer.
func (s *Services) openMDS(settings Settings, o Options) {
	if settings.MDS == nil {
		s.Observer = append(s.Observer, mds.None{})
		return
	}
	config := o.rest(*settings.MDS)
	if s.Engine == nil {
		s.MDS = mds.NewReader(config, settings.MDSClusters)
	} else {
		client := mds.NewClient(config, settings.MDSClusters)
		s.MDS, s.Engine.MDS = client.Reader, client
	}
	s.Observer, s.closers = append(s.Observer, s.MDS), append(s.closers, s.MDS.Close)
}
