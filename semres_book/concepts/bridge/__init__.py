"""Does keeping a concept's top K attributes act as a resolution?"""
