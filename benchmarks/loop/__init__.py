"""How well the labelling loop works: suspects, suggestions and new nodes."""
