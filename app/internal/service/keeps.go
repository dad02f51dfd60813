package service

// Keeps reports whether the screen that was created under that name at that time has yet to be deleted.
func (s *Service) Keeps(name, createdAt string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tenants[name]
	return t != nil && t.Phase != ending && t.CreatedAt.String() == createdAt
}
