"""What competitors and organisers do beside holding a contest."""
