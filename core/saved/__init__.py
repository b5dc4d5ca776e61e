"""The stored form of a trained model, and how it answers for new nodes.

Every later release must open what is stored. So a record holds all that its answers depend on, and
never reads a constant that training uses. A field that is added gets a default, which is what
earlier formats did and so never changes.
"""
