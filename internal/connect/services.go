package connect

import (
	"github.com/sluice-gitops/sluice/internal/engine"
	"github.com/sluice-gitops/sluice/internal/kafka"
)

// Services are the clients of one cluster. Making them connects to nothing yet.
type Services struct {
	Kafka    *kafka.Reader
	Observer engine.Observer
	// Engine is nil where the services were opened read-only.
	Engine *engine.Engine
}

// ReadOnly returns clients that cannot write.
func ReadOnly(s Settings, o Options) (*Services, error) {
	reader, err := kafka.NewReader(s.kafka(o))
	if err != nil {
		return nil, err
	}
	return &Services{Kafka: reader, Observer: engine.Observer{reader}}, nil
}

// ReadWrite returns clients with an engine.
func ReadWrite(s Settings, o Options) (*Services, error) {
	client, err := kafka.NewClient(s.kafka(o))
	if err != nil {
		return nil, err
	}
	observer := engine.Observer{client.Reader}
	return &Services{
		Kafka: client.Reader, Observer: observer,
		Engine: &engine.Engine{Observer: observer, Kafka: client, Patience: o.Timeout, Log: o.Log},
	}, nil
}

// Close drops all connections.
func (s *Services) Close() { s.Kafka.Close() }

func (s Settings) kafka(o Options) kafka.Config {
	config := s.Kafka
	config.Timeout, config.Log = o.Timeout, o.Log
	return config
}
