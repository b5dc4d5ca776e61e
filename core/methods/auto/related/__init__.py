"""What related tables say of each node. All but `relevance` is made without labels."""
